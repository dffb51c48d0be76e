"""What the tests of the page share."""

from playwright.sync_api import expect

from support import models_without

expect.set_options(timeout=60_000)


def visit(page, home, view=None, address=None):
    page.goto(home.ok("ui", "--no-open").strip())
    if view:
        page.get_by_role("link", name=view, exact=True).click()
    if address:
        page.get_by_role("heading", level=1).wait_for()
        go_to(page, address)


def go_to(page, address):
    page.evaluate("address => { location.hash = address }", f"#/{address}")


def press_in_row(page, number, selector):
    page.locator(f'[data-line="{number}"] {selector}').click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def confirm(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()


def talk(memory_id, started_at, *texts, **fields):
    """A record whose lines are five seconds apart."""
    lines = [{"start": 5 * n, "end": 5 * n + 4, "text": text} for n, text in enumerate(texts)]
    return {"id": memory_id, "started_at": started_at, "lines": lines, **fields}


def start_with(home, *records):
    """Starts a daemon that holds these records. It has no text model, which would only cost time."""
    home.environment["EARMARK_MODELS"] = str(
        models_without(home.path.parent, "multilingual-minilm.safetensors")
    )
    home.environment["EARMARK_ASR_MODEL"] = "tiny"
    home.import_records(*records)
    home.start("--no-mic")
