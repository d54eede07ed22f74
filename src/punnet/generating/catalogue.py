"""The synthetic shop's products, and the dependences planted among them. All of it is made up."""

import polars as pl

# department -> aisle -> product -> (price, rough share of the baskets before anything is planted)
_SHELVES = {
    "produce": {
        "fruit": {
            "bananas": (1.10, 0.20),
            "apples": (1.90, 0.13),
            "strawberries": (2.80, 0.08),
            "lemons": (0.90, 0.05),
            "grapes": (2.30, 0.06),
            "avocados": (1.80, 0.10),
        },
        "vegetables": {
            "potatoes": (1.50, 0.12),
            "onions": (0.95, 0.11),
            "carrots": (0.70, 0.10),
            "tomatoes": (1.40, 0.12),
            "spinach": (1.60, 0.04),
            "mushrooms": (1.30, 0.05),
        },
    },
    "chilled": {
        "milk and cream": {
            "whole milk": (1.45, 0.22),
            "oat milk": (1.95, 0.09),
            "double cream": (1.70, 0.03),
            "yogurt": (1.25, 0.12),
        },
        "spreads": {"butter": (2.40, 0.11), "margarine": (1.60, 0.08)},
        "cheese": {"cheddar": (3.20, 0.11), "mozzarella": (1.35, 0.04), "brie": (2.70, 0.03)},
        "meat and fish": {
            "chicken": (4.80, 0.10),
            "burgers": (3.90, 0.05),
            "bacon": (2.90, 0.06),
            "salmon": (5.50, 0.04),
        },
    },
    "bakery": {
        "bread": {
            "white bread": (1.20, 0.15),
            "wholemeal bread": (1.40, 0.11),
            "burger buns": (1.30, 0.02),
            "tortillas": (1.50, 0.10),
        },
        "cakes": {"croissants": (2.10, 0.05), "scones": (1.80, 0.03), "muffins": (2.20, 0.03)},
    },
    "pantry": {
        "pasta and rice": {"spaghetti": (0.95, 0.09), "rice": (1.75, 0.07), "noodles": (1.15, 0.04)},
        "jars and tins": {
            "pasta sauce": (1.85, 0.03),
            "salsa": (1.65, 0.10),
            "baked beans": (0.85, 0.07),
            "jam": (1.90, 0.03),
            "olives": (2.25, 0.02),
        },
        "baking": {"flour": (1.05, 0.05), "yeast": (0.90, 0.01), "sugar": (1.15, 0.05), "eggs": (2.35, 0.16)},
        "snacks": {"crisps": (1.55, 0.10), "chocolate": (1.75, 0.12), "peanuts": (1.45, 0.04)},
    },
    "drinks": {
        "hot drinks": {"ground coffee": (4.20, 0.09), "instant coffee": (3.40, 0.08), "tea": (2.50, 0.08)},
        "soft drinks": {"cola": (1.85, 0.10), "orange juice": (2.15, 0.08), "tonic water": (1.10, 0.02)},
        "beer and spirits": {"lager": (5.20, 0.07), "gin": (17.50, 0.03), "cider": (4.60, 0.03)},
    },
    "household": {
        "cleaning": {"washing-up liquid": (1.35, 0.04), "bin bags": (2.05, 0.03), "sponges": (0.95, 0.02)},
        "bathroom": {"shampoo": (2.95, 0.04), "conditioner": (2.95, 0.01), "toothpaste": (1.95, 0.04)},
    },
}

COMPLEMENTS = {
    ("spaghetti", "pasta sauce"): 0.50,
    ("burgers", "burger buns"): 0.60,
    ("gin", "tonic water"): 0.55,
    ("strawberries", "double cream"): 0.25,
    ("shampoo", "conditioner"): 0.40,
    ("scones", "jam"): 0.30,
    ("flour", "yeast"): 0.20,
}
"""The chance that the first product brings the second along."""

SUBSTITUTES = {
    ("whole milk", "oat milk"): 0.85,
    ("butter", "margarine"): 0.90,
    ("white bread", "wholemeal bread"): 0.70,
    ("ground coffee", "instant coffee"): 0.90,
}
"""The chance that a shopper who picked up both puts one back."""

THREE_WAY = ("avocados", "salsa", "tortillas")
"""Bought singly or all together, seldom two without the third; yet each pair of them is independent."""


def products() -> pl.DataFrame:
    return pl.DataFrame(
        [
            (item, aisle, department, price, share)
            for department, aisles in _SHELVES.items()
            for aisle, shelf in aisles.items()
            for item, (price, share) in shelf.items()
        ],
        schema=["item", "aisle", "department", "price", "share"],
        orient="row",
    )
