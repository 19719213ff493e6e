//! Keeps the best few of many offers, and only one of those that are alike.

pub struct Bucket<T> {
    pub scores: Vec<i32>,
    pub items: Vec<T>,
    keys: Vec<u32>,
    width: usize,
    worst: usize,
    /// No offer gets in without a higher score than this.
    pub floor: i32,
}

impl<T> Bucket<T> {
    pub fn with_room(width: usize) -> Self {
        Bucket {
            scores: Vec::with_capacity(width),
            items: Vec::with_capacity(width),
            keys: Vec::with_capacity(width),
            width,
            worst: 0,
            floor: i32::MIN,
        }
    }

    /// Empties it, to keep `width` items from now on.
    pub fn reset(&mut self, width: usize) {
        self.scores.clear();
        self.items.clear();
        self.keys.clear();
        (self.width, self.floor) = (width, i32::MIN);
    }

    /// Items with the same `key` are alike. `score` is above the floor.
    #[inline(always)]
    pub fn offer(&mut self, score: i32, key: u32, item: T) {
        match find(&self.keys, key) {
            Some(twin) if self.scores[twin] >= score => return,
            None if self.items.len() < self.width => {
                self.scores.push(score);
                self.keys.push(key);
                self.items.push(item);
            }
            twin => {
                let at = twin.unwrap_or(self.worst);
                (self.scores[at], self.keys[at], self.items[at]) = (score, key, item);
            }
        }
        if self.items.len() == self.width {
            self.floor = self.scores.iter().copied().fold(i32::MAX, i32::min);
            self.worst = find(&self.scores, self.floor).unwrap_or(0);
        }
    }

    pub fn best(&self) -> Option<(i32, &T)> {
        (self.scores.iter().copied().zip(&self.items)).max_by_key(|&(score, _)| score)
    }
}

/// The last place of `wanted`. With no early exit, the loop becomes vector instructions.
#[inline(always)]
fn find<T: PartialEq + Copy>(items: &[T], wanted: T) -> Option<usize> {
    let places =
        (items.iter().zip(1_u32..)).map(|(&item, place)| place * u32::from(item == wanted));
    (places.fold(0, u32::max) as usize).checked_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_of_each_key_stay() {
        let mut bucket = Bucket::with_room(2);
        for (score, key, item) in [
            (5, 1, 'a'),
            (4, 1, 'b'),
            (1, 2, 'c'),
            (3, 3, 'd'),
            (9, 3, 'e'),
        ] {
            bucket.offer(score, key, item);
        }
        assert_eq!(bucket.items, ['a', 'e']);
        assert_eq!((bucket.floor, bucket.best()), (5, Some((9, &'e'))));
    }
}
