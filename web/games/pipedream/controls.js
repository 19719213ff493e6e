/* global notice, playByHand, refusalNotice */

// Pipe Dream by hand: each click is an action. The ooze waits while you think.
playByHand((desk) => {
  const { board } = desk;
  let tile = 0;
  let isDestroying = false;
  let isFlowing = false;
  let lastMove = "";
  let lastTurn = 0;
  /** @type {Piece[]} */
  let hinted = [];

  const wait = () => {
    lastMove = "";
    desk.play({ action: "wait" });
  };

  const letFlow = () =>
    desk.confirm("Lay no more pipe, and let the ooze flow until the game ends?", "End the game", () => {
      isFlowing = true;
      wait();
    });

  const tools = [
    desk.button("Pipe", "1", () => (isDestroying = false)),
    desk.button("Destroy", "2", () => (isDestroying = true)),
  ];
  const waitButton = desk.button("Wait", "W", wait);
  waitButton.dataset.repeats = "";
  desk.lay(
    [...tools, waitButton, desk.button("Let it flow", "F", letFlow)],
    "Click a cell to lay the first tile of the queue. The right button destroys a dry tile. " +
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
      hinted = [];
      const { refused } = board.recording.frames[board.recording.turns];
      desk.verdict.replaceChildren(...(refused ? [refusalNotice("Refused", refused)] : []));
      if (isFlowing) wait();
    },

    click([y, x], isRight) {
      const move = { action: isRight || isDestroying ? "destroy" : "place", x, y };
      const { recording } = board;
      const isTaken = recording.stayAt([y, x], recording.turns) !== undefined;
      // This looks at the board, because another tab may have changed the cell since this tab's last move.
      const wasRefused = recording.turns === lastTurn && recording.frames[lastTurn].refused;
      const isFutile = wasRefused || isTaken === (move.action === "place");
      if (isFutile && JSON.stringify(move) === lastMove) {
        desk.verdict.replaceChildren(notice("", "Not played", "", "Repeating your last action would only lose the turn."));
        return;
      }
      [lastMove, lastTurn] = [JSON.stringify(move), recording.turns + 1];
      desk.play(move);
    },

    showHint({ preview: { laid = [], removed = [] } }) {
      hinted = [...laid, ...removed];
    },

    draw(cursor) {
      tools.forEach((button, index) => (button.ariaPressed = String(index === Number(isDestroying))));
      const isFree = cursor && !board.recording.stayAt(cursor, board.recording.turns);
      const ghost = board.drawPieces(isFree && !isDestroying ? [[tile, ...cursor]] : [], "preview");
      board.sketch(board.drawPieces(hinted, "hinted"), ghost);
    },
  };
});
