// @ts-check
// Every page works without this. It follows an open change, keeps a form from being sent twice, and keeps its values for Back.
"use strict";

const pollMillis = 2000;
const longestAddress = 7000;

/** Marks a form while it is on its way. The server takes a repeat as the same request in any case. */
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") {
    return;
  }
  if (form.ariaBusy) {
    event.preventDefault();
  }
  form.ariaBusy = "true";
  // The person may stop the browser, and then wants to send it again.
  setTimeout(() => form.removeAttribute("aria-busy"), 5000);
});

/** Puts what was edited into the address of the form itself, so that Back from its plan shows it. */
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.hasAttribute("data-request")) {
    return;
  }
  const sent = new FormData(form);
  const edited = new URLSearchParams();
  for (const [name, value] of sent) {
    const was = sent.get(`was.${name}`);
    if (name === "preview" || name.startsWith("was.") || value === (was ?? "")) {
      continue;
    }
    edited.append(name, String(value));
    if (was !== null) {
      edited.append(`was.${name}`, String(was));
    }
  }
  const address = `${location.pathname}?${edited}`;
  if (address.length <= longestAddress) {
    history.replaceState(null, "", address);
  }
});

/** A page that Back has kept whole shows forms for a state that may be gone. */
window.addEventListener("pageshow", (event) => {
  if (event.persisted) {
    location.reload();
  }
});

/**
 * A part is left alone while it has a button that approves, or a form that is open. No button then moves under the pointer.
 * @param {Element} part
 */
function isInUse(part) {
  return part.querySelector("[data-approve], details[open]") !== null;
}

/**
 * @param {string} text
 * @param {string} [address] where the page can be loaded again
 */
function announce(text, address) {
  const news = document.getElementById("change-news");
  if (!news || news.dataset.text === text) {
    return;
  }
  news.dataset.text = text;
  news.className = address ? "toast" : "unseen";
  news.replaceChildren(text);
  if (address) {
    news.append(" ", Object.assign(document.createElement("a"), { href: address, textContent: "Reload" }));
  }
}

/**
 * Takes over what has changed.
 * @param {HTMLElement} shown
 * @param {HTMLElement} latest
 */
function update(shown, latest) {
  const { state, approvals } = latest.dataset;
  const movedOn = state !== shown.dataset.state || approvals !== shown.dataset.approvals;
  const news = state === "pending" ? "Someone else has approved this change." : `This change is now ${state}.`;
  const parts = [...shown.querySelectorAll("[data-part]")];
  if (parts.some(isInUse) && (movedOn || state === "pending")) {
    announce(movedOn ? news : "", movedOn ? location.pathname : undefined);
    return;
  }
  for (const part of parts.filter((each) => !isInUse(each))) {
    const next = latest.querySelector(`#${part.id}`);
    // Replacing a part would take the keyboard's place in it away, which only a new state is worth.
    if (next && !next.isEqualNode(part) && (movedOn || !part.contains(document.activeElement))) {
      part.replaceWith(next);
    }
  }
  announce(movedOn ? news : "");
  Object.assign(shown.dataset, { state, approvals });
}

/** @param {HTMLElement} shown */
async function follow(shown) {
  for (let wait = pollMillis / 4; ; wait = pollMillis) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (document.hidden) {
      continue;
    }
    const reply = await fetch(location.href, { redirect: "manual" }).catch(() => undefined);
    if (reply?.type === "opaqueredirect") {
      announce("Your sign-in has ended.", location.pathname);
      return;
    }
    const html = reply?.ok ? await reply.text().catch(() => "") : "";
    const latest = new DOMParser().parseFromString(html, "text/html").getElementById("change");
    if (!latest) {
      announce("The service is not answering, so this may be out of date.", location.pathname);
      continue;
    }
    update(shown, latest);
    if (!latest.hasAttribute("data-live")) {
      return;
    }
  }
}

const openChange = document.querySelector("#change[data-live]");
if (openChange instanceof HTMLElement) {
  void follow(openChange);
}
