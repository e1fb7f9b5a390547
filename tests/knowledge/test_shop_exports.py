"""Shopify's and WooCommerce's product exports. Whatever a customer must not see is marked SECRET, or costs 17.77."""

import json
from pathlib import Path

import pytest

from fast_memory.knowledge.folder import load_folder_or_file
from tests.knowledge.naming import keys_named

SAMPLES = Path(__file__).with_name("samples")


def entries_of(catalog):
    return catalog.keyed(catalog)


def sample(name):
    return entries_of(load_folder_or_file(SAMPLES / f"{name}.csv").catalog)


@pytest.mark.parametrize("name", ["shopify", "woocommerce"])
def test_nothing_internal_or_unpublished_is_read(name):
    read = json.dumps(sample(name))
    assert "SECRET" not in read and "17.77" not in read


def test_a_shopify_product_is_one_entry_with_its_variants():
    shirt, watch = sample("shopify").values()
    assert (shirt["key"], shirt["title"], shirt["aliases"]) == ("linen-shirt", "Linen Shirt", ["LS-S-W", "LS-L-W"])
    assert shirt["text"] == "Cool & airy. Pure linen; Sewn in Évora"
    assert shirt["data"]["options"] == {"Size": ["S", "L"], "Color": ["White"]}
    assert shirt["data"]["variants"] == [
        {"name": "S / White", "sku": "LS-S-W", "price": 49.5, "in_stock": True},
        {"name": "L / White", "sku": "LS-L-W", "price": 54.5, "regular_price": 60, "in_stock": False},
    ]
    assert watch["data"] == {"vendor": "Northwind", "sku": "00412", "price": 1250}  # its stock is not tracked


def test_shopifys_newer_column_names(load):
    text = """Title,URL handle,Description,Published on online store,Status,SKU,Option1 name,Option1 value,Price
Cap,cap,<p>Cotton</p>,TRUE,Active,C-S,Size,S,9.00
,cap,,,,C-M,,M,9.00
Hat,hat,,FALSE,active,H,,,5.00
"""
    (cap,) = entries_of(load(catalog_csv=text).catalog).values()
    assert (cap["text"], cap["aliases"], cap["data"]["price"]) == ("Cotton", ["C-S", "C-M"], 9)


def test_a_woocommerce_product_is_one_entry_with_its_variations():
    mug, beanie = sample("woocommerce").values()
    assert (mug["key"], mug["text"]) == ("id:11", "Stoneware. Holds 0.3 l. Made in Århus.")
    assert mug["data"] == {
        "categories": "Kitchen & table",
        "attributes": {"Colour": "Blue, Red"},
        "weight_kg": 0.4,
        "variants": [
            {"name": "Blue", "price": 14.5, "in_stock": False, "sku": "mug-blue"},
            {"name": "Red", "price": 10.25, "regular_price": 12.5, "in_stock": True, "sku": "mug-red"},
        ],
    }
    terms = [beanie["data"][name] for name in ("price", "sale_price", "sale_ends", "in_stock")]
    assert terms == [20, 18, "2030-06-30 23:59:59", "on backorder"]


def test_a_handle_that_repeats_an_everyday_title_is_not_found_in_a_verb():
    catalog = load_folder_or_file(SAMPLES / "shopify.csv").catalog
    assert [keys_named(catalog, text) for text in ("Which watch is it?", "I watch films")] == [["watch"], []]


@pytest.mark.parametrize(("count", "summary"), [(40, "variants"), (400, "price_to")])
def test_a_product_with_many_variants_still_fits_in_a_prompt(api, count, summary):
    rows = "".join(f"tee,{'' if n else 'Tee'},Size {n},TEE-{n},{10 + n % 2}\n" for n in range(count))
    folder = api.use_profile(briefings={}, keys={})
    (folder / "catalog.json").unlink()
    (folder / "catalog.csv").write_text("Handle,Title,Option1 Value,Variant SKU,Variant Price\n" + rows)
    api.configure()
    (entry,) = api.recall("Is TEE-33 in stock?")["knowledge"]
    assert "11" in str(entry["data"][summary])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Handle,Title\n,Cap\n", "line 2: the handle is empty"),
        ("Handle,Title,Variant SKU\ncap,,C\n", "line 2: no row with the handle 'cap' has a title"),
        ("SKU,Name\na,Cap\na,Hat\n", "line 3: the key 'a' is already used by line 2"),
        ("SKU,Name\na,Cap, red\n", "line 2: has more cells than the header"),
        ("Type,SKU,Name,Parent\nvariation,a,Cap,b\n", "line 2: its parent 'b' is not in the file"),
        ("Artikelnummer,Name\na,Cap\n", "is no Shopify or WooCommerce export"),
    ],
)
def test_a_mistake_is_named(refusal, text, message):
    assert message in refusal(catalog_csv=text)


def test_a_sheet_with_a_key_column_is_read_as_before_whatever_else_it_has(load):
    assert load(catalog_csv="SKU,Name,key\na,Cap,k\n").catalog.get("k")["data"] == {"SKU": "a", "Name": "Cap"}
