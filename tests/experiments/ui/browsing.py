"""Steps that the browser tests share."""

from playwright.sync_api import expect


def skip_animation(page):
    """Skip the animation, and wait for the person's next choice."""
    page.keyboard.press("Shift")
    wait_for_choices(page)


def wait_for_choices(page):
    expect(page.locator("body")).to_have_attribute("data-busy", "false")


def make_move(page, move, keyboard=False):
    """Make a move of the card game as a person would, and skip the animation."""

    def press(button):
        key = button.get_attribute("data-key")
        if keyboard and key:
            page.keyboard.press(key)
        else:
            button.click()

    kind, *words = move.split()
    if kind not in ("mix", "pass") and page.locator("#choices .pick").count():
        face = {"load": "F", "make": "H"}.get(kind, words[0])
        press(page.locator(f'#choices .pick:has([data-face="{face}"])'))
    if kind == "mix":
        wall_faces = list(words[0])
        for toggle in page.locator("#choices .pick").all():
            face = toggle.locator(".card").get_attribute("data-face")
            if (face in wall_faces) != (toggle.get_attribute("aria-pressed") == "true"):
                press(toggle)
            if face in wall_faces:
                wall_faces.remove(face)
    with page.expect_response("**/api/move*"):
        press(page.locator(f'main [data-move="{move}"]'))
    skip_animation(page)


def follow_hints(game, until=lambda game: False):
    while not (game.over or until(game)):
        game.play(next(iter(game.hint())))


def wait_for_next_frame(page):
    """Wait until the page has handled any scrolling or resizing, which it hears of once a frame."""
    page.evaluate("new Promise(requestAnimationFrame)")


def in_view(locator):
    """Whether the middle of each is on the screen, and under nothing else."""
    wait_for_next_frame(locator.page)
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
    wait_for_next_frame(page)
    return page.evaluate(
        "({scrollWidth, scrollHeight} = document.documentElement, "
        "scrollWidth <= innerWidth && scrollHeight <= innerHeight)"
    )


def square_to_pixel(page, square):
    wait_for_next_frame(page)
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
