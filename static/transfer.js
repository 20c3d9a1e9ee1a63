const upload = document.getElementById("upload");

// Said before a file that is too large has been sent.
upload?.elements.file.addEventListener("change", ({ target: input }) => {
  const tooLarge = input.files[0]?.size > upload.dataset.most * 2 ** 20;
  input.setCustomValidity(tooLarge ? upload.dataset.tooLarge : "");
  input.reportValidity();
});

upload?.addEventListener("submit", (event) => {
  event.submitter.disabled = true;
  document.getElementById("uploading").hidden = false;
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
