"""The example in the README shows the faults that were planted in it."""

from support.command import event_counts, flame, jheft, top
from support.tools import SHOP


def heaviest(profile, *options):
    return top(SHOP, "-p", profile, "--by", "method", *options)["rows"][0]["name"]


def test_the_file_alone_gives_the_lock_first_and_then_the_hot_spot():
    lines = jheft(SHOP).stdout.splitlines()
    [first] = [line for line in lines if line.startswith("1. ")]
    assert "Checkout.placeOrder" in first
    assert "Checkout$Ledger" in first
    [hot_spot] = [line for line in lines if "`Spelling.distance` takes" in line]
    assert "Catalog.search" in hot_spot
    assert lines.index(first) < lines.index(hot_spot)


def test_the_hot_spot_and_the_lock():
    assert heaviest("cpu") == "shop.Spelling.distance"
    assert heaviest("lock") == "shop.Checkout.placeOrder"


def test_the_export_allocates_most_though_the_search_has_most_samples():
    profile = flame(SHOP, "-p", "alloc")
    assert profile.under("shop.PriceExport.render") > profile.total / 2
    assert heaviest("alloc", "--weight", "samples") == "shop.Spelling.distance"


def test_each_request_is_an_event():
    assert event_counts(SHOP)["shop.Request"] > 900
