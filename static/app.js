// Lets the server show times where the reader is.
const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
document.cookie = `memoryhub_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

// A page that the browser kept for Back may show what has since been erased.
addEventListener("pageshow", (event) => event.persisted && location.reload());

document.addEventListener("keydown", (event) => {
  const typing = event.isComposing || event.target.closest("input, textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  control.click();
  if (control.matches("summary")) control.parentElement.querySelector("textarea").focus();
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copied]");
  if (!button) return;
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  if (!navigator.clipboard) return; // plain HTTP: the selection is all we can offer
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = button.dataset.copied;
});

// A swapped card takes the focus that its button had.
document.addEventListener("htmx:afterSettle", (event) => {
  if (event.target.matches("article.memory")) event.target.focus({ preventScroll: true });
});

document.addEventListener("htmx:sendError", () => {
  const notices = document.getElementById("notices");
  const notice = document.createElement("p");
  notice.className = "notice notice--error";
  notice.textContent = notices.dataset.offline;
  notices.replaceChildren(notice);
});
