import pytest


@pytest.fixture(autouse=True)
def saved(folder, punnet):
    assert punnet("rules baskets.txt --min-count 5 -o rules.parquet").status == 0
    (folder / "new.csv").write_text("order,sku\nx,a\ny,c\nz,a\nz,b\n")


def test_recommend_for_a_file_and_for_one_basket(punnet):
    ran = punnet("recommend rules.parquet new.csv --basket order --item sku")
    assert [(row["basket"], row["item"], row["because"]) for row in ran.rows] == [("x", "b", '["a"]')]
    assert "1 suggestion for 1 of 3 baskets" in ran.err
    assert [row["item"] for row in punnet("recommend rules.parquet --items d --top 1").rows] == ["a"]
    assert "because of" in punnet("recommend rules.parquet --items d --format table").out


def test_evaluate_on_a_file_and_on_a_state(punnet):
    ran = punnet("evaluate rules.parquet new.csv --basket order --item sku")
    assert [row["antecedent"] for row in ran.rows if row["held"] == "true"] == ['["a"]', '["b"]']
    assert punnet("stream baskets.txt --state all.punnet").status == 0
    assert {row["held"] for row in punnet("evaluate rules.parquet all.punnet").rows} == {"true"}


def test_mistakes(punnet):
    assert punnet("itemsets baskets.txt -o sets.parquet").status == 0
    assert "takes rules or dependencies" in punnet("recommend sets.parquet --items a").error
    assert "--items" in punnet("recommend rules.parquet").error
    assert "--items" in punnet("recommend rules.parquet --item a").error
    assert "Nothing in this basket is known" in punnet("recommend rules.parquet --items new.csv").error
    assert "not a Parquet file" in punnet("evaluate baskets.txt rules.parquet").error
    assert "also an input" in punnet("evaluate rules.parquet baskets.txt -o rules.parquet").error
