// Marks each table that is wider than its box, so that it says so and the keyboard can scroll it.
for (const box of document.querySelectorAll(".scroll")) {
  const mark = () => {
    if (box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
    else box.removeAttribute("tabindex");
  };
  // The mark changes the box's height, which the observer's own callback must not do.
  new ResizeObserver(() => requestAnimationFrame(mark)).observe(box);
}
