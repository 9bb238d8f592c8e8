"""A table with right-to-left names, and the order in which Chromium shows a page's text."""

import numpy as np

TARGET, ADVERTS, PRICE, REGION = "المبيعات", "הוצאות פרסום", "السعر", "المنطقة"
LEVELS = ("جدة", "الرياض", "תל אביב")

# The texts in which something is shown to the left of what was written before it, on one line.
# The words of a right-to-left name count as one thing.
OUT_OF_ORDER = r"""() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const wrong = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!/[\u0590-\u06ff]/.test(node.data)) continue;
    const pieces = node.data.matchAll(/[\u0590-\u06ff]+(?: [\u0590-\u06ff]+)*|[!-~×−]/g);
    const boxes = [...pieces].flatMap((piece) => {
      const range = new Range();
      range.setStart(node, piece.index);
      range.setEnd(node, piece.index + piece[0].length);
      const rects = [...range.getClientRects()].filter((box) => box.width);
      return rects.length === 1 ? rects : [];
    });
    const swapped = (a, b) => Math.abs(a.top - b.top) < 6 && b.left < a.left;
    if (boxes.slice(1).some((box, at) => swapped(boxes[at], box))) wrong.push(node.data);
  }
  return wrong;
}"""


def columns():
    random = np.random.default_rng(3)
    adverts, price = random.integers(200, 600, 60), random.integers(40, 70, 60)
    region = np.arange(60) % 3
    sales = 900 + 2 * adverts - 9 * price + 150 * region + random.normal(0, 30, 60).round()
    return {
        ADVERTS: adverts.tolist(),
        PRICE: price.tolist(),
        REGION: [LEVELS[each] for each in region],
        TARGET: sales.tolist(),
    }


def out_of_order(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    return page.evaluate(OUT_OF_ORDER)
