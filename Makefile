# Needs only Python 3.11+ and make. Each target makes its own environment from the pins in requirements/.
PYTHON ?= python3
UV ?= uv

.PHONY: demo test test-bounds test-install test-spark lint bench lock clean
.PRECIOUS: .venv-%/pinned .venv-%/ready

# Run the main job on a synthetic shop.
demo: .venv-demo/ready
	@mkdir -p demo
	.venv-demo/bin/punnet generate -o demo/synthetic-shop.csv
	.venv-demo/bin/punnet dependencies demo/synthetic-shop.csv --basket basket --item item --format table
	.venv-demo/bin/punnet report demo/synthetic-shop.csv --basket basket --item item --customer customer \
		--value 'quantity * price' --taxonomy-levels department,aisle --level item -o demo/report.html

test: .venv-test/ready
	.venv-test/bin/pytest -n auto --maxprocesses 4 $(ARGS)

# Kernels do not check their indices; here Numba does it for them, on the small tests.
# The C library also fills new memory with litter, which shows up a kernel that reads what it never wrote.
test-bounds: .venv-test/ready
	NUMBA_BOUNDSCHECK=1 MALLOC_PERTURB_=128 .venv-test/bin/pytest -n auto --maxprocesses 4 --no-public-data \
		--ignore tests/cli --ignore tests/report --ignore tests/test_manual.py $(ARGS)

# Install the wheel, and the last commit by its git URL, and run each outside the checkout.
test-install: .venv-test/ready
	.venv-test/bin/pytest -m installs tests/test_packaging.py

# On two executor processes and a Connect server, all on loopback. Needs Java 17 or newer.
test-spark: .venv-spark/ready
	.venv-spark/bin/pytest tests/spark $(ARGS)

# The report's script and styles need npx.
lint: .venv-test/ready
	.venv-test/bin/ruff check
	.venv-test/bin/ruff format --check
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

# For example: make bench ARGS="itemsets --only chess". One peer, pyfim, needs a C compiler, and Spark needs Java.
bench: .venv-bench/ready
	.venv-bench/bin/python -m benchmarks $(ARGS)

.venv-%/pinned: requirements/%.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Set PYTHON to a Python 3.11 or newer.")'
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --no-deps --no-compile --requirement $<
	@touch $@

.venv-%/ready: .venv-%/pinned pyproject.toml
	$(@D)/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

# Needs uv. All is resolved together first, so that the environments agree. ARGS=--upgrade moves the pins.
COMPILE = $(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
	pyproject.toml --group backend
PINNED = $(COMPILE) --constraint requirements/all.txt
lock:
	$(COMPILE) --all-extras --group dev --group bench $(ARGS) -o requirements/all.txt
	$(PINNED) --extra report -o requirements/demo.txt
	$(PINNED) --extra report --group dev -o requirements/test.txt
	$(PINNED) --extra spark --group pytest -o requirements/spark.txt
	$(PINNED) --all-extras --group bench -o requirements/bench.txt

clean:
	rm -rf .venv-* build demo dist
