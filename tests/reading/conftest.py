import pytest

from punnet.reading import files


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def small_chunks(monkeypatch):
    """Makes a small file arrive in many blocks, as a large one does."""
    monkeypatch.setattr(files, "FIRST_CHUNK_BYTES", 401)
    monkeypatch.setattr(files, "CHUNK_BYTES", 97)
