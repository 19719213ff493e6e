//! Declares a set of traits: named numbers about a position, for which the tuner finds weights.

macro_rules! traits {
    ($(#[$about:meta])* $set:ident { $($(#[$doc:meta])* $name:ident,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $set {
            $($(#[$doc])* pub $name: f32,)+
        }

        impl $set {
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];
            pub const COUNT: usize = Self::NAMES.len();

            #[inline(always)]
            pub fn values(&self) -> [f32; Self::COUNT] {
                [$(self.$name),+]
            }
        }
    };
}
pub(super) use traits;
