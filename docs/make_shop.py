"""Write the invented shop in examples/, and the README's picture of its report.

The picture needs Playwright and Chromium.
"""

import csv
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from hycut.cli.app import run

ROOT = Path(__file__).parents[1]

# For each department: its usual price, the share that is sold online, and its shelves.
DEPARTMENTS = [
    (4, 0.25, [
        "Plain flour, Caster sugar, Butter, Eggs, Baking powder, Vanilla pods, Cocoa, Cake tin",
        "Rye flour, Dried yeast, Sea salt, Proving basket, Dough scraper, Loaf tin, Poppy seeds",
        "Icing sugar, Piping bags, Sprinkles, Muffin cases, Marzipan, Birthday candles",
    ]),
    (34, 0.7, [
        "Dome tent, Sleeping bag, Camping mat, Tent pegs, Groundsheet, Lantern, Mallet",
        "Gas stove, Gas canister, Mess tins, Enamel mug, Cool box, Water carrier",
        "Trail map, Compass, Walking poles, Daypack, Blister plasters, Wool socks",
    ]),
    (7, 0.15, [
        "Compost, Tomato seeds, Seed trays, Trowel, Basil seeds, Plant labels, Watering can",
        "Secateurs, Garden gloves, Twine, Rose feed, Bamboo canes, Kneeling pad",
        "Bird feeder, Sunflower hearts, Nest box, Suet balls",
    ]),
    (9, 0.55, [
        "Watercolour set, Sable brush, Cotton paper, Mixing palette, Masking fluid",
        "Canvas, Oil paints, Easel, Linseed oil, Palette knife, Varnish",
        "Sketchbook, Graphite pencils, Putty rubber, Charcoal, Fixative",
    ]),
    (16, 0.5, [
        "Inner tube, Tyre levers, Mini pump, Patch kit, Chain oil, Brake pads, Hex keys",
        "Cycle helmet, Front light, Rear light, Bike lock, Bell, Pannier, Mudguards",
    ]),
    (11, 0.6, [
        "Coffee beans, Filter papers, Hand grinder, Cafetiere, Milk jug, Espresso cups",
        "Earl Grey, Teapot, Green tea, Tea strainer, Shortbread, Heather honey",
    ]),
    (8, 0.4, [
        "Dog biscuits, Dog lead, Tennis balls, Chew toy, Dog shampoo, Water bowl",
        "Cat litter, Scratching post, Catnip mouse, Salmon treats",
    ]),
]  # fmt: skip
ANYWHERE = "Gift card", "Carrier bag"
NEXT_WEEK_ONLY = {"Heather honey", "Mallet"}


def lines(n_orders, first_order, rng, left_out=frozenset()):
    """Each order keeps mostly to one shelf, and one line in a hundred is a return."""
    shelves = [[shelf.split(", ") for shelf in own] for *_, own in DEPARTMENTS]
    usual = {n: DEPARTMENTS[d][0] for d, own in enumerate(shelves) for shelf in own for n in shelf}
    usual |= dict.fromkeys(ANYWHERE, 5)
    names = sorted(usual)
    factors = np.random.default_rng(0).lognormal(0, 0.4, len(names))
    for order in range(first_order, first_order + n_orders):
        department = min(rng.integers(len(shelves)), rng.integers(len(shelves) + 3))
        own = shelves[department]
        shelf, basket = own[rng.integers(len(own))], []
        for _ in range(2 + rng.poisson(2.5)):
            pools = shelf, own[rng.integers(len(own))], names, ANYWHERE
            pool = pools[rng.choice(4, p=[0.5, 0.38, 0.08, 0.04])]
            basket.append(pool[int(len(pool) * rng.random() ** 1.3)])
        channel = "web" if rng.random() < DEPARTMENTS[department][1] else "store"
        for name in dict.fromkeys(name for name in basket if name not in left_out):
            number, quantity = names.index(name), -1 if rng.random() < 0.01 else rng.geometric(0.7)
            revenue = quantity * (np.ceil(usual[name] * factors[number]) - 0.05)
            yield order, f"S{1000 + 7 * number}", name, quantity, f"{revenue:.2f}", channel


def write(name, rows):
    with (ROOT / "examples" / name).open("w", newline="") as file:
        header = "order", "product", "description", "quantity", "revenue", "channel"
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def photograph(page_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1150})
        page.goto(page_path.as_uri())
        page.screenshot(path=ROOT / "docs/images/report.png")


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    write("shop.csv", lines(700, 50001, rng, NEXT_WEEK_ONLY))
    write("shop-next-week.csv", lines(40, 50701, rng))
    with tempfile.TemporaryDirectory() as folder:
        options = (
            "--vertex product --edge order --name description --profile revenue --profile channel"
        )
        outputs = "-o", f"{folder}/groups.csv", "--report", f"{folder}/report.html"
        run(["cluster", str(ROOT / "examples/shop.csv"), *options.split(), *outputs])
        photograph(Path(folder, "report.html"))
