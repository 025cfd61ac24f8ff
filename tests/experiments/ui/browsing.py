"""Steps that the browser tests share."""

from playwright.sync_api import expect


def skip_animation(page):
    """Skip the animation, and wait for the person's next choice."""
    while page.locator("body").get_attribute("data-busy") == "true":
        page.keyboard.press("Shift")


def follow_hints(game, until=lambda game: False):
    while not (game.over or until(game)):
        game.play(next(iter(game.hint())))


def in_view(locator):
    """Whether the middle of each is on the screen, and under nothing else."""
    return locator.count() > 0 and locator.evaluate_all(
        """all => all.every((each) => {
            const { x, y, width, height } = each.getBoundingClientRect();
            return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        })"""
    )


def smallest_text(page):
    """In pixels, of all text that is shown."""
    return page.evaluate(
        """Math.min(...[...document.querySelectorAll("body *")]
            .filter((each) => each.checkVisibility() && !each.closest(".unseen, svg"))
            .filter((each) => [...each.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
            .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""
    )


def fits_the_screen(page):
    return page.evaluate(
        "({scrollWidth, scrollHeight} = document.documentElement, "
        "scrollWidth <= innerWidth && scrollHeight <= innerHeight)"
    )


def square_to_pixel(page, square):
    return page.evaluate(
        """([x, y]) => {
            const at = new DOMPoint(x + 0.5, y + 0.5).matrixTransform(byId("map").getScreenCTM());
            return [at.x, at.y];
        }""",
        square,
    )


def press_on_map(page, screen, square):
    with page.expect_response("**/api/move"):
        (page.touchscreen.tap if screen == "phone" else page.mouse.click)(
            *square_to_pixel(page, square)
        )
    expect(page.locator("body")).to_have_attribute("data-busy", "false")
