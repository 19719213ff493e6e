/* global playByHand */

// Pipe Dream by hand: each click is an action. The ooze waits while you think.
playByHand((desk) => {
  const { board } = desk;
  let tile = 0;
  let isDestroying = false;

  const tools = [
    desk.button("Pipe", "1", () => (isDestroying = false)),
    desk.button("Destroy", "2", () => (isDestroying = true)),
  ];
  desk.lay(
    [tools, [desk.button("Wait", "W", () => desk.play({ action: "wait" }))]],
    "Click a cell to lay the first tile of the queue. The right button destroys a dry tile, for 3 points. " +
      "The ooze waits while you think.",
    [
      ["Space", "click"],
      ["Delete", "destroy"],
    ],
  );

  return {
    newTurn([first]) {
      tile = first;
      isDestroying = false;
    },

    click([y, x], isOther) {
      desk.play({ action: isOther || isDestroying ? "destroy" : "place", x, y });
    },

    draw(cursor) {
      tools.forEach((button, index) => (button.ariaPressed = String(index === Number(isDestroying))));
      const isFree = cursor && !board.recording.stayAt(cursor, board.recording.turns);
      board.sketch(board.drawPieces(isFree && !isDestroying ? [[tile, ...cursor]] : [], "preview"));
    },
  };
});
