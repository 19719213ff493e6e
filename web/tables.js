// Marks each table that is wider than its box, so that it says so and the keyboard can scroll it.
for (const box of document.querySelectorAll(".scroll")) {
  const mark = () => {
    if (box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
    else box.removeAttribute("tabindex");
  };
  // The mark changes the box's height, which the observer's own callback must not do.
  new ResizeObserver(() => requestAnimationFrame(mark)).observe(box);
  // A browser does not scroll to a focused link that is partly in view, or that the fixed column of names covers.
  box.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement && box instanceof HTMLElement) || !target.matches("a:focus-visible")) return;
    box.style.scrollPaddingLeft = `${target.closest("tr")?.querySelector("th")?.offsetWidth ?? 0}px`;
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
