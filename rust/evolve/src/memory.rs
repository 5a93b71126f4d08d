//! What a part of the loop carries from one generation to the next.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A part's lasting fields, in a form that is stored with the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory(Vec<u8>);

impl Memory {
    pub fn of(fields: impl Serialize) -> Self {
        Self(postcard::to_stdvec(&fields).expect("a part's fields are plain data"))
    }

    /// `None` if the fields were of other types.
    pub fn fields<Fields: DeserializeOwned>(&self) -> Option<Fields> {
        postcard::from_bytes(&self.0).ok()
    }
}
