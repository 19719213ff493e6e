//! The check of a legal Pentocity move allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};

use tilejudge::games::pentocity::{Cell, Land, Placement, Rules, Shape};

thread_local!(static ALLOCATIONS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
    let before = ALLOCATIONS.get();
    let earnings = land.place(Rules::Standard, request, &placement);
    assert_eq!((ALLOCATIONS.get() - before, before > 0), (0, true));
    assert_eq!(earnings.unwrap().points(), 9);
}
