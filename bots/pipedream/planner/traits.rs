//! Declares a set of traits: named numbers about a position, which are the network's inputs.

/// A trait is one number, or with `name[N]` an array of them.
macro_rules! traits {
    ($(#[$about:meta])* $set:ident { $($(#[$doc:meta])* $name:ident $([$length:expr])?,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $set {
            $($(#[$doc])* pub $name: traits!(@type $($length)?),)+
        }

        impl $set {
            pub const COUNT: usize = size_of::<Self>() / size_of::<f32>();

            #[inline(always)]
            pub fn values(&self) -> [f32; Self::COUNT] {
                let (mut all, mut end) = ([0.0; Self::COUNT], 0);
                $(
                    let part = traits!(@slice self.$name $(, $length)?);
                    end += part.len();
                    all[end - part.len()..end].copy_from_slice(part);
                )+
                all
            }
        }
    };
    (@type) => { f32 };
    (@type $length:expr) => { [f32; $length] };
    (@slice $field:expr) => { std::slice::from_ref(&$field) };
    (@slice $field:expr, $length:expr) => { &$field[..] };
}
pub(super) use traits;
