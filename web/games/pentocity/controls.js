/* global html, count, notice, playByHand, refusalNotice, spriteIcon */

// Pentocity by hand: set the building down, paint what goes with it, then build it all.
playByHand((desk) => {
  const { board } = desk;
  const { recording } = board;
  const { art } = recording;
  /** @type {Record<string, number>} The sprite for each of a move's lists: road, water and park. */
  const brushes = Object.fromEntries(
    ["road", "water", "park"].map((list) => [list, art.sprites.findIndex(({ name }) => name.toLowerCase() === list)]),
  );
  let tool = "building";
  let sprite = 0;
  /** @type {Cell | null} Where the building's middle is set down. */
  let spot = null;
  /** @type {Map<string, {list: string, cell: Cell}>} */
  const painted = new Map();
  /** @type {Hint | null} It is drawn beside the player's plan, and never becomes part of that plan. */
  let hint = null;

  /** The hint, while the player has planned nothing. Build then plays the hint. */
  const hintInUse = () => (spot || painted.size > 0 || !hint?.preview.laid ? null : hint);

  /** @param {number} axis The building's last row (0) or column (1). */
  const extent = (axis) => Math.max(...art.sprites[sprite].cells.map((offset) => offset[axis]));

  /**
   * The building with its middle at a cell, moved in from the land's edge if need be.
   * @param {Cell} cell
   * @returns {Piece}
   */
  const buildingAt = (cell) => {
    const [row, col] = [art.look.rows, art.look.cols].map((side, axis) =>
      Math.max(0, Math.min(side - 1 - extent(axis), cell[axis] - Math.floor(extent(axis) / 2))),
    );
    return [sprite, row, col];
  };

  /** @param {Cell | null} middle */
  const footprint = (middle) => (middle ? recording.cellsOf(buildingAt(middle)) : []);

  /** @type {(middle: Cell | null, cell: Cell) => boolean} */
  const covers = (middle, cell) => footprint(middle).some((own) => String(own) === String(cell));

  /**
   * The painted cells that the building does not cover. Only those cells are part of the move.
   * @param {Cell | null} middle
   */
  const paintAround = (middle) => [...painted.values()].filter(({ cell }) => !covers(middle, cell));

  /**
   * @param {Cell | null} middle
   * @returns {Move}
   */
  const moveAt = (middle) => {
    /** @type {Record<string, Cell[]>} */
    const lists = { road: [], water: [], park: [] };
    paintAround(middle).forEach(({ list, cell }) => lists[list].push(cell));
    return { action: "place", cells: footprint(middle), ...lists };
  };

  const build = () => {
    const move = spot ? moveAt(spot) : hintInUse()?.move;
    if (move) desk.play(move);
  };

  const reject = () => {
    const [rejections, most] = recording.frames[recording.turns].gauge;
    const play = () => desk.play({ action: "reject" });
    if (rejections + 1 < most) play();
    else desk.confirm("This is your last rejection. Reject the request and end the game?", "End the game", play);
  };

  const rotate = () => {
    sprite = art.sprites[sprite].turned ?? sprite;
    desk.seat.showOffer([sprite]);
  };

  const clear = () => {
    spot = hint = null;
    tool = "building";
    painted.clear();
  };

  /** @type {(cell: Cell, isErasing: boolean) => void} */
  const paint = (cell, isErasing) => {
    const isFree = recording.isOnBoard(cell) && !recording.stayAt(cell, recording.turns) && !covers(spot, cell);
    if (isErasing) painted.delete(String(cell));
    else if (isFree) painted.set(String(cell), { list: tool, cell });
  };

  /**
   * A painted cell's piece, taken from the referee's preview, because only the referee knows what makes a pond or a field.
   * @param {{list: string, cell: Cell}} paint
   * @param {Preview | null} preview
   * @returns {Piece}
   */
  const pieceOf = ({ list, cell }, preview) => {
    const isSameUse = (/** @type {Piece} */ [other]) => art.sprites[other].tally === art.sprites[brushes[list]].tally;
    const judged = preview?.refused?.tried ?? preview?.laid ?? [];
    return judged.find((piece) => String(piece.slice(1, 3)) === String(cell) && isSameUse(piece)) ?? [brushes[list], ...cell];
  };

  /** @param {Preview} preview */
  const describe = ({ refused, points, laid = [] }) => {
    const subject = hintInUse() ? "The hint" : spot ? "This" : "Here it";
    if (refused) return refusalNotice(`${subject} would break a rule`, { ...refused, illegal: spot !== null });
    return notice("good", `${subject} would earn ${count(points, "point")}`, "", recording.earningsOf(laid[0]).join(", "));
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
      ...tools.map(({ button }) => button),
      desk.button("Rotate", "R", rotate),
      desk.button("Clear", "Esc", clear),
      buildButton,
      desk.button("Reject", "X", reject),
    ],
    "Click a cell to set the building down, and again to build. Or paint road, water and park, then click the building. " +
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
    },

    click(cell, isRight) {
      if (tool !== "building") {
        if (!isRight && covers(spot, cell)) build();
        else paint(cell, isRight || painted.get(String(cell))?.list === tool);
      } else if (isRight) {
        rotate();
      } else if (String(spot) === String(cell)) {
        build();
      } else {
        spot = cell;
      }
    },

    drag(from, to, isRight) {
      if (tool === "building") {
        if (!isRight && recording.isOnBoard(to)) spot = to;
        return;
      }
      // A quick stroke skips cells, and a road must have no gaps.
      let [row, col] = from;
      paint(from, isRight);
      while (row !== to[0] || col !== to[1]) {
        if (Math.abs(to[0] - row) > Math.abs(to[1] - col)) row += Math.sign(to[0] - row);
        else col += Math.sign(to[1] - col);
        paint([row, col], isRight);
      }
    },

    showHint(shown) {
      hint = shown;
    },

    draw(cursor) {
      tools.forEach(({ name, button }) => (button.ariaPressed = String(name === tool)));
      buildButton.ariaDisabled = String(!spot && !hintInUse());
      const middle = spot ?? (tool === "building" ? cursor : null);
      const preview = desk.preview(moveAt(middle));
      const plan = paintAround(spot).map((paint) => pieceOf(paint, preview));
      if (spot) plan.push(buildingAt(spot));
      /** @type {Piece[]} */
      const ghost = [];
      if (cursor && tool === "building") ghost.push(buildingAt(cursor));
      else if (cursor && !covers(spot, cursor)) ghost.push([brushes[tool], ...cursor]);
      board.sketch(
        board.drawPieces(hint?.preview.laid ?? [], "hinted"),
        board.drawPieces(preview?.changed ?? [], "grown"),
        board.drawPieces(ghost, "preview"),
        board.drawPieces(plan, "planned"),
        ...(spot && preview?.refused ? [board.drawFault(preview.refused)] : []),
      );
      // An out-of-date preview may be of a move with no building, which the referee calls `wrong_shape`.
      const isJudged = middle && preview && preview.refused?.rule !== "wrong_shape";
      const prompt = html("p", { class: "notice" }, "Set the building down to see what it would earn.");
      const shown = hintInUse()?.preview ?? (isJudged ? preview : null);
      desk.verdict.replaceChildren(shown ? describe(shown) : prompt);
    },
  };
});
