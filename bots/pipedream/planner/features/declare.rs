//! Declares a set of features: named numbers about a position, which are the network's inputs.

/// A feature is one number, or with `name[N]` an array of them.
macro_rules! features {
    ($(#[$about:meta])* $set:ident { $($(#[$doc:meta])* $name:ident $([$length:expr])?,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $set {
            $($(#[$doc])* pub $name: features!(@type $($length)?),)+
        }

        impl $set {
            pub const COUNT: usize = size_of::<Self>() / size_of::<f32>();

            /// The name of each of the `values`, as a file of weights has it.
            pub fn names() -> Vec<String> {
                let mut names = Vec::new();
                $(features!(@name names, $name $(, $length)?);)+
                names
            }

            #[inline(always)]
            pub fn values(&self) -> [f32; Self::COUNT] {
                let (mut all, mut end) = ([0.0; Self::COUNT], 0);
                $(
                    let part = features!(@slice self.$name $(, $length)?);
                    end += part.len();
                    all[end - part.len()..end].copy_from_slice(part);
                )+
                all
            }
        }
    };
    (@name $names:ident, $name:ident) => { $names.extend([stringify!($name).to_owned()]) };
    (@name $names:ident, $name:ident, $length:expr) => {
        $names.extend((0..$length).map(|index| format!("{}[{index}]", stringify!($name))))
    };
    (@type) => { f32 };
    (@type $length:expr) => { [f32; $length] };
    (@slice $field:expr) => { std::slice::from_ref(&$field) };
    (@slice $field:expr, $length:expr) => { &$field[..] };
}
pub(super) use features;
