//! The ways to give a building a pond or a field: a new one of four cells, or a short path to one
//! that stands.

use crate::bots::pentocity::planner::board::{
    Amenity, Move, Outline, Patch, Piece, Position, SIDES, Scene, Site, Window,
};
use crate::bots::pentocity::planner::settings::Breadth;
use crate::bots::simd::{Kernel, Lanes};

/// A longer path would cost as much as a new pond.
const LONGEST_EXTENSION: usize = 3;
/// How many rotations the tetrominoes have in all.
const ROTATIONS: usize = 19;

pub struct Amenities {
    shapes: Vec<[Site; 4]>,
    /// What `find` found: which of the two kinds, and the cells.
    pub options: Vec<(usize, Amenity)>,
}

impl Amenities {
    /// New ponds and fields will be of these `shapes`, in any rotation. The first is preferred.
    pub fn new(shapes: &[[(i16, i16); 4]]) -> Self {
        let outlines = shapes.iter().flat_map(|cells| Outline::rotations(cells));
        Amenities {
            shapes: outlines.map(|outline| outline.sites()).collect(),
            options: Vec::new(),
        }
    }

    /// Lists the likeliest options for the bonuses that a move lacks.
    pub fn find(&mut self, position: &Position, piece: &Piece, tried: &Move, breadth: &Breadth) {
        self.options.clear();
        position.instructions.run(Find {
            amenities: self,
            position,
            piece,
            tried,
            breadth,
        });
    }
}

struct Find<'a> {
    amenities: &'a mut Amenities,
    position: &'a Position,
    piece: &'a Piece,
    tried: &'a Move,
    breadth: &'a Breadth,
}

impl Kernel for Find<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let window = Window::around(self.tried.outline(self.piece), self.tried.corner);
        let mut scene = Scene::<L>::new(self.position, window);
        let rim = scene.lay(window, self.piece, self.tried).beside();
        let lacks = [
            (rim & scene.water).is_empty(),
            (rim & scene.park).is_empty(),
        ];
        for (kind, standing) in [scene.water, scene.park].into_iter().enumerate() {
            if lacks[kind] {
                self.extensions(window, kind, standing, rim, scene.usable);
            }
        }
        if lacks != [false; 2] {
            self.new_groups(window, lacks, rim, &scene);
        }
    }
}

impl Find<'_> {
    /// Adds a shortest path to `standing` from each cell of `rim`, the nearest first.
    #[inline(always)]
    fn extensions<L: Lanes>(
        &mut self,
        window: Window,
        kind: usize,
        standing: Patch<L>,
        rim: Patch<L>,
        usable: Patch<L>,
    ) {
        let options = &mut self.amenities.options;
        let limit = options.len() + self.breadth.extensions;
        let mut rings = [[0; 8]; LONGEST_EXTENSION];
        let (mut seen, mut ring) = (standing, standing);
        for steps in 0..LONGEST_EXTENSION {
            ring = ring.beside() & (usable - seen);
            seen = seen | ring;
            rings[steps] = (ring - rim).0.words();
            window.for_each(ring & rim, |mut site| {
                let mut path = Amenity::NONE;
                path.push(site);
                for nearer in rings[..steps].iter().rev() {
                    let beside = SIDES.map(|side| site.offset(side));
                    match beside.into_iter().find(|&it| window.has(nearer, it)) {
                        Some(next) => site = next,
                        None => return,
                    }
                    path.push(site);
                }
                if options.len() < limit {
                    options.push((kind, path));
                }
            });
        }
    }

    /// Adds tetrominoes that touch `rim`. Straight ones have the longest shore and come first; the
    /// others go by how many cramped cells they use, which a building could hardly have had.
    #[inline(always)]
    fn new_groups<L: Lanes>(
        &mut self,
        window: Window,
        lacks: [bool; 2],
        rim: Patch<L>,
        scene: &Scene<L>,
    ) {
        let Amenities { shapes, options } = self.amenities;
        let roomy = (scene.usable - scene.factories.beside())
            .corners()
            .squares(2);
        let (usable, rim) = (scene.usable.raised(), rim.raised());
        let cramped = (scene.usable - roomy).raised();
        let none = Patch::none();
        let mut tiers = [[none; 3]; ROTATIONS];
        for (number, (shape, tiers)) in shapes.iter().zip(&mut tiers).enumerate() {
            let (mut touches, mut one, mut two) = (none, none, none);
            for &cell in shape {
                touches = touches | rim.at(cell);
                (one, two) = (one | cramped.at(cell), two | one & cramped.at(cell));
            }
            let corners = usable.fits(shape) & touches;
            *tiers = match number {
                0 | 1 => [corners, none, none],
                _ => [corners & two, corners & (one - two), corners - one],
            };
        }
        let mut room = self.breadth.ponds;
        for tier in 0..3 {
            for (shape, tiers) in shapes.iter().zip(&tiers) {
                if room == 0 {
                    return;
                }
                window.for_each(tiers[tier], |corner| {
                    if room > 0 {
                        room -= 1;
                        let mut group = Amenity::NONE;
                        (shape.iter()).for_each(|cell| group.push(corner.offset(cell.0 as i16)));
                        options
                            .extend((0..2).filter(|&kind| lacks[kind]).map(|kind| (kind, group)));
                    }
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::{RuleFlags, Terrain};
    use crate::bots::simd::Instructions;

    use super::*;
    use crate::bots::pentocity::planner::board::TETROMINOES;

    #[test]
    fn options_are_usable_cells_that_touch_the_building() {
        let (piece, tried) = (Piece::factory(1, 1), Move::bare(0, Site::on_land(49, 49)));
        let mut position = Position::new(Instructions::detect(), RuleFlags::default());
        position.put(Terrain::Water, Site::on_land(49, 46));
        let mut amenities = Amenities::new(&TETROMINOES);
        amenities.find(&position, &piece, &tried, &Breadth::QUICK);
        assert!(amenities.options.len() > 2 * Breadth::QUICK.ponds);
        for (_, group) in &amenities.options {
            assert!(
                group
                    .iter()
                    .all(|&it| position.usable.has(it) && it != tried.corner)
            );
            assert!(tried.rim(&piece).any(|site| group.contains(&site)));
        }
        let path = [Site::on_land(49, 48), Site::on_land(49, 47)];
        assert_eq!(*amenities.options[0].1, path);
    }
}
