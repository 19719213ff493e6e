// Marks each table that is wider than its box, so that it says so and the keyboard can scroll it.
for (const box of document.querySelectorAll(".scroll")) {
  new ResizeObserver(() => {
    if (box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
    else box.removeAttribute("tabindex");
  }).observe(box);
}
