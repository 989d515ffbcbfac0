"""The page of mixes, in a real browser."""

from playwright.sync_api import expect

NAME = "<b>Late</b> jazz"


def test_a_mix_is_made_played_renewed_and_removed(page, library):
    page.get_by_role("tab", name="Mixes").click()
    form = page.get_by_role("form", name="A new mix")
    expect(form.get_by_label("Goes to").locator("option")).to_have_text(["This player"])
    form.get_by_label("Name").fill(NAME)
    form.get_by_label("Tracks").fill("8")
    form.get_by_label("Music").select_option("Only favourites")
    form.get_by_role("button").click()
    expect(page.locator("#toast")).to_contain_text("no favourites yet")
    form.get_by_label("Music").select_option("All my tastes")
    form.get_by_role("button").click()
    expect(page.locator("#mix-list strong")).to_have_text(NAME)

    def labels():
        return [f"{n.artist} – {n.title}" for n, _ in library.mixes.named(NAME).picks]

    first = labels()
    page.get_by_role("button", name=f"Play {NAME}").click()
    expect(page.locator("#station-name")).to_have_text(NAME)
    expect(page.locator("#queue .name")).to_have_text(first[1:6])

    page.get_by_role("button", name=f"Renew {NAME}").click()
    expect(page.locator("#mix-list .name").first).not_to_have_text(first[0])
    page.get_by_text("8 tracks").click()
    expect(page.locator("#mix-list .name")).to_have_text(labels())

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name=f"Remove {NAME}").click()
    expect(page.locator("#mix-list > li")).to_have_count(0)
    assert library.mixes.find() == []
