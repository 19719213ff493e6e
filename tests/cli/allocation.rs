//! The check of a legal Pentocity move allocates nothing.

#[path = "../../benches/support/allocations.rs"]
mod counting;

use tilejudge::games::pentocity::{Cell, Land, Placement, Rules, Shape};

use counting::allocations;

#[test]
fn a_legal_move_allocates_nothing() {
    let (request, mut land): (Shape, _) = ("I@1".parse().unwrap(), Land::default());
    let line = |row, first: i64| (first..first + 4).map(|col| Cell::new(row, col)).collect();
    let building = Placement::of(request, Cell::new(9, 4));
    let placement = Placement {
        road: line(9, 0),
        water: line(8, 4),
        park: line(10, 4),
        ..building
    };
    let before = allocations();
    let earnings = land.place(Rules::Standard, request, &placement);
    assert_eq!((allocations() - before, before > 0), (0, true));
    assert_eq!(earnings.unwrap().points(), 9);
}
