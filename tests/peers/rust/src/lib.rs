//! The two workloads as one would write them in Rust.
use prost::Message;

include!(concat!(env!("OUT_DIR"), "/io.prometheus.write.v2.rs"));

#[derive(Debug)]
pub enum VarintError {
    ShortDestination,
    CutOff,
    Overflow,
}

/// Stores the values of `input` at the start of `out`, and returns how many it stored.
#[inline(never)]
pub fn decode_varints(input: &[u8], out: &mut [u64]) -> Result<usize, VarintError> {
    let mut bytes = input.iter();
    let mut count = 0;
    while let Some(&first) = bytes.next() {
        let slot = out.get_mut(count).ok_or(VarintError::ShortDestination)?;
        let mut value = u64::from(first);
        if first >= 0x80 {
            value &= 0x7f;
            for index in 1..10 {
                let byte = *bytes.next().ok_or(VarintError::CutOff)?;
                if index == 9 && byte > 1 {
                    return Err(VarintError::Overflow);
                }
                value |= u64::from(byte & 0x7f) << (7 * index);
                if byte < 0x80 {
                    break;
                }
            }
        }
        *slot = value;
        count += 1;
    }
    Ok(count)
}

pub fn decode_remote_write(body: &[u8]) -> Result<Request, Box<dyn std::error::Error>> {
    let raw = snap::raw::Decoder::new().decompress_vec(body)?;
    Ok(Request::decode(raw.as_slice())?)
}
