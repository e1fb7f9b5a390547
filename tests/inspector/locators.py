"""Finds things on the page as a screen reader would: by role and name."""


def items(page, name):
    return page.get_by_role("list", name=name).get_by_role("listitem")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()
