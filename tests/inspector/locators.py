"""Finds things on the page as a screen reader would: by role and name."""


def items(page, name):
    return page.get_by_role("list", name=name).get_by_role("listitem")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(scope, name):
    scope.get_by_role("link", name=name).first.click()


def rows(page):
    return page.get_by_role("list", name="Memories", exact=True).get_by_role("button")


def detail(page):
    return page.get_by_role("region", name="Chosen memory")


def title(page):
    return page.get_by_role("heading", level=1)
