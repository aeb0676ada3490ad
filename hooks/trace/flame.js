// Zooms the flame graph to the box that is clicked. The top one, "all", zooms out again.
const boxes = [...document.querySelectorAll(".box")].map((element) => {
  const [x, y, width] = ["x", "y", "width"].map((name) => parseFloat(element.getAttribute(name)));
  return { element, x, y, width };
});

function zoomTo(focus) {
  const slack = 0.0002; // positions are rounded
  for (const box of boxes) {
    const left = Math.max(box.x, focus.x);
    const right = Math.min(box.x + box.width, focus.x + focus.width);
    box.element.style.display = right - left > slack ? "" : "none";
    box.element.style.opacity = box.y < focus.y ? 0.55 : 1;
    box.element.setAttribute("x", `${(100 * (left - focus.x)) / focus.width}%`);
    box.element.setAttribute("width", `${(100 * Math.max(right - left, 0)) / focus.width}%`);
  }
}

for (const box of boxes) {
  box.element.addEventListener("click", () => zoomTo(box));
  box.element.addEventListener("mouseenter", () => {
    document.getElementById("details").textContent = box.element.querySelector("title").textContent;
  });
}
