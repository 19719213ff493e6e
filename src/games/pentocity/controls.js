/* global playByHand, spriteIcon */

// Pentocity by hand: set the building down, paint what goes with it, then build it all.
playByHand((desk) => {
  const { art, board } = desk;
  /** @type {Record<string, number>} The sprite of each list of a placement. */
  const brushes = Object.fromEntries(
    ["road", "water", "park"].map((list) => [list, art.sprites.findIndex(({ name }) => name.toLowerCase() === list)]),
  );
  let tool = "building";
  let sprite = 0;
  /** @type {Cell | null} Where the building is set down. */
  let spot = null;
  /** @type {Map<string, {list: string, cell: Cell}>} */
  const painted = new Map();
  let isErasing = false;
  /** @type {Cell} */
  let lastPainted = [0, 0];

  /**
   * The building with its middle at a cell, moved in from the land's edge if need be.
   * @param {Cell} cell
   * @returns {Piece}
   */
  const buildingAt = (cell) => {
    const [row, col] = [art.look.rows, art.look.cols].map((side, axis) => {
      const last = Math.max(...art.sprites[sprite].cells.map((offset) => offset[axis]));
      return Math.max(0, Math.min(side - 1 - last, cell[axis] - Math.floor(last / 2)));
    });
    return [sprite, row, col];
  };

  const build = () => {
    // The spot that was just refused would only be refused again.
    if (!spot || (desk.refusal && tool === "building")) spot = board.cursor ?? spot;
    if (!spot) return;
    const lists = Object.keys(brushes).map((name) => [
      name,
      [...painted.values()].filter(({ list }) => list === name).map(({ cell }) => cell),
    ]);
    desk.play({ action: "place", cells: board.recording.cellsOf(buildingAt(spot)), ...Object.fromEntries(lists) });
  };

  const rotate = () => {
    sprite = art.sprites[sprite].turned ?? sprite;
    desk.refusal = null;
    desk.seat.showOffer([sprite]);
  };

  const clear = () => {
    spot = desk.refusal = null;
    painted.clear();
  };

  /** @param {Cell} cell */
  const paint = (cell) => {
    desk.refusal = null;
    lastPainted = cell;
    if (isErasing) painted.delete(String(cell));
    else if (!board.recording.stayAt(cell, board.recording.turns)) painted.set(String(cell), { list: tool, cell });
  };

  const tools = ["Building", "Road", "Water", "Park"].map((label, index) => {
    const name = label.toLowerCase();
    const icons = name in brushes ? [spriteIcon(art, brushes[name])] : [];
    return { name, button: desk.button(label, String(index + 1), () => (tool = name), ...icons) };
  });
  const buildButton = desk.button("Build", "Enter", build);
  buildButton.className = "primary";
  desk.lay(
    [
      tools.map(({ button }) => button),
      [desk.button("Rotate", "R", rotate), desk.button("Clear", "Esc", clear)],
      [buildButton, desk.button("Reject", "X", () => desk.play({ action: "reject" }))],
    ],
    "Click to set the building down, and paint any road, water and park. Then build, or click it again. " +
      "The right button rotates, or erases paint.",
    [
      ["Space", "click"],
      ["Shift", "paint as you move"],
    ],
  );

  return {
    newTurn([request]) {
      clear();
      sprite = request;
      tool = "building";
    },

    click(cell, isOther) {
      if (tool !== "building") {
        isErasing = isOther || painted.get(String(cell))?.list === tool;
        paint(cell);
      } else if (isOther) {
        rotate();
      } else if (spot && String(buildingAt(spot)) === String(buildingAt(cell))) {
        build();
      } else {
        spot = cell;
        desk.refusal = null;
      }
    },

    drag(cell, from) {
      if (tool === "building") return;
      if (String(from) !== String(lastPainted)) isErasing = false;
      // A quick stroke skips cells, and a road must have no gaps.
      let [row, col] = from;
      paint(from);
      while (row !== cell[0] || col !== cell[1]) {
        if (Math.abs(cell[0] - row) > Math.abs(cell[1] - col)) row += Math.sign(cell[0] - row);
        else col += Math.sign(cell[1] - col);
        paint([row, col]);
      }
    },

    draw(cursor) {
      tools.forEach(({ name, button }) => (button.ariaPressed = String(name === tool)));
      /** @type {Piece[]} */
      const plan = [...painted.values()].map(({ list, cell }) => [brushes[list], ...cell]);
      if (spot) plan.push(buildingAt(spot));
      /** @type {Piece[]} */
      const preview = !cursor ? [] : tool === "building" ? [buildingAt(cursor)] : [[brushes[tool], ...cursor]];
      const fault = desk.refusal ? [board.drawFault(desk.refusal)] : [];
      board.sketch(board.drawPieces(preview, "preview"), board.drawPieces(plan, "planned"), ...fault);
    },
  };
});
