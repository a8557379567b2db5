//! Ranks the results of three queries by score.
mod memory;

use std::ptr::{null, null_mut};

use memory::DeviceArray;
use segsort::{Args, Description};

fn main() -> segsort::Result<()> {
    let sorter = Description::new::<f32>().positions::<i32>().offsets::<i32>().descending().build()?;

    let scores = DeviceArray::new(&[0.1f32, 0.9, 0.5, 0.3, 0.2, 0.8]);
    let offsets = DeviceArray::new(&[0, 3, 4, 6]);
    let ranking = DeviceArray::new(&[0; 6]);
    let args = Args::new(6, scores.pointer, scores.pointer).values(null(), ranking.pointer);
    let args = args.offsets(3, offsets.pointer).checked();
    let size = sorter.scratch_size(&args)?;
    let scratch = DeviceArray::new(&vec![0; size]);

    // SAFETY: the arrays fit the description, and `to_vec` waits for the work.
    unsafe { sorter.dispatch(&args.scratch(scratch.pointer, size), null_mut())? };
    println!("scores {:?}, from positions {:?}", scores.to_vec(), ranking.to_vec());
    Ok(())
}
