"""Slow work blocks nothing and can be cancelled, on both transports."""

import re

import pytest
from playwright.sync_api import expect

from markov_skill.language.library import starter_for
from tests.web.pages import field, shows, tab, win


def test_slow_work_blocks_nothing_and_can_be_cancelled(visit):
    page = visit("challenge=stalker0&view=table&play=optimal&columns=level=1..30")
    page.locator("#heat").get_by_role("button", name="Cancel").click()
    expect(page.locator("#heat")).to_contain_text("Cancelled")
    page.locator("#heat").get_by_role("button", name="Try again").click()
    expect(page.locator("#heat progress")).to_be_visible()
    field(page, "DC shift").fill("3")
    page.get_by_label("Typical").check()
    shows(page, win("stalker0", dc_shift=3))


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_chart_that_gives_up_offers_to_go_on(visit):
    page = visit("challenge=classic&view=editor")
    page.route("**/distribution?brief", lambda route: route.fulfill(body='{"error": "", "slow": true}\n'))
    page.get_by_role("tab", name="Odds").click()
    page.get_by_role("button", name="Work it out").click()
    expect(page.locator("#lengths")).to_contain_text("median")


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_what_adds_to_a_chart_waits_for_it(visit):
    page, asked = visit("challenge=5e&view=editor"), []
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    for question in ("curve", "solve"):
        page.route(f"**/{question}?brief", lambda route: route.fulfill(body='{"error": "", "slow": true}\n'))
    tab(page, "Odds")
    expect(page.locator("#plays")).to_contain_text(re.compile("Typical.*%.*Optimal play. This takes a while"))
    expect(page.locator("#other-curve")).to_have_attribute("aria-busy", "false")
    assert asked.count("curve?brief") == 1 and "habits?brief" not in asked
    page.locator("#plays").get_by_role("button", name="Work it out").click()
    expect(page.locator("#habits .content")).to_contain_text("should")


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_tap_that_is_still_at_work_holds_up_no_other_view(visit):
    page, held = visit("challenge=5e&view=party"), []
    page.route("**/ask/edit", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="+ Character").click()
    tab(page, "Game")
    page.get_by_role("button", name="The watchtower").click()
    held[0].continue_()
    expect(page.locator("#notes")).to_contain_text(re.compile("came along: Rogue.*Character 5"))
    page.get_by_role("button", name="Use the sample party").click()
    shows(page, win(starter_for("5e-branches")))


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_question_is_dropped_when_the_inputs_change(visit):
    page, held = visit("challenge=classic&view=scene"), []
    shows(page, "7.4%")
    page.route("**/ask/solve", lambda route: held.append(route), times=1)
    with page.expect_request("**/ask/solve"):
        field(page, "DC").fill("10")
    with page.expect_event("requestfailed", lambda request: request.url.endswith("ask/solve")):
        field(page, "DC").fill("15")
    for route in held:
        route.fulfill(body='{"error": "stale"}\n')
    shows(page, win("classic", dc=15))
