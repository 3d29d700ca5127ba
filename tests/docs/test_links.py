"""Every relative link in the manual and the specification leads somewhere."""

import functools
import re
import unittest

from pages import MANUAL, ROOT, prose


@functools.cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    named = re.findall(r'<a (?:id|name)="(.*?)"', prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in headings} | {name.lower() for name in named}


class Links(unittest.TestCase):
    def test_links_resolve(self):
        for page in [*MANUAL, *ROOT.glob("spec/*.md"), *ROOT.glob("corpus/**/*.md")]:
            text = re.sub(r"`[^`\n]*`", "", prose(page))
            for path, anchor in set(re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", text)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists(), "there is no such file")
                    if anchor and target.suffix == ".md":
                        self.assertTrue(anchor.lower() in anchors(target), "no such heading")


if __name__ == "__main__":
    unittest.main()
