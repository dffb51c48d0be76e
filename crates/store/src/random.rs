//! Random numbers from the operating system, for ids and secrets.

use crate::error::{Error, Result};

pub(crate) fn random() -> Result<u64> {
    getrandom::u64().map_err(Error::Random)
}

/// Returns 192 random bits as hexadecimal digits.
pub fn random_secret() -> Result<String> {
    Ok(format!("{:016x}{:016x}{:016x}", random()?, random()?, random()?))
}

/// A short id that starts with `initial`.
pub(crate) fn random_id(initial: char) -> Result<String> {
    // It avoids the letters that are misread as digits. Each character stands for 5 bits.
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    const LENGTH: usize = 7;
    let bits = random()?;
    let letters = (0..LENGTH).map(|place| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32]));
    Ok(std::iter::once(initial).chain(letters).collect())
}
