"""Opens a page in headless Chromium and takes steps: drive.py PAGE [ACTION=ARGUMENT]...

type=TEXT replaces the filter, click=SELECTOR clicks, show=SELECTOR prints the text of the visible
matches on one line, overflow=SELECTOR prints how many pixels of an element's width and height are
scrolled out of sight, and shot=FILE takes a screenshot. An error on the page fails the run.
"""

import os
import pathlib
import shutil
import sys

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1400,900""".split()
VISIBLE = """return [...document.querySelectorAll(arguments[0])]
  .filter((e) => e.getClientRects().length).map((e) => e.textContent.trim())"""
OVERFLOW = """const e = document.querySelector(arguments[0]);
  return [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"""


def step(browser, action, argument):
    if action == "type":
        field = browser.find_element(By.ID, "filter")
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(Keys.BACKSPACE + argument)
    elif action == "click":
        browser.find_element(By.CSS_SELECTOR, argument).click()
    elif action == "show":
        print(" ".join(" ".join(browser.execute_script(VISIBLE, argument)).split()))
    elif action == "overflow":
        print(*browser.execute_script(OVERFLOW, argument))
    elif action == "shot":
        browser.save_screenshot(argument)
    else:
        sys.exit("unknown action: " + action)


def main(page, *steps):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    service = Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as browser:
        browser.get(pathlib.Path(page).resolve().as_uri())
        for text in steps:
            step(browser, *text.split("=", 1))
        errors = [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    if errors:
        sys.exit(str(errors))


if __name__ == "__main__":
    main(*sys.argv[1:])
