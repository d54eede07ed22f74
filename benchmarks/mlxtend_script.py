"""What an mlxtend user would write for `punnet rules INPUT --min-support SUPPORT -o OUTPUT`.

Usage: python mlxtend_script.py INPUT SUPPORT OUTPUT
"""

import sys
from pathlib import Path

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

source, support, output = sys.argv[1:]
baskets = [[item.strip() for item in line.split(",")] for line in Path(source).read_text().splitlines()]
encoder = TransactionEncoder()
onehot = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
rules = association_rules(fpgrowth(onehot, float(support), use_colnames=True), min_threshold=0.5)
rules[rules["consequents"].map(len) == 1].to_csv(output, index=False)
