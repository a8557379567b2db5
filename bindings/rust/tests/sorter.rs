#[path = "../examples/memory/mod.rs"]
mod memory;

use std::ptr::{null, null_mut};
use std::thread;

use memory::DeviceArray;
use segsort::{sys, Args, Column, ColumnArgs, Description, Mask, Sampling, Sorter, Time};

fn run<T: Copy>(sorter: &Sorter, args: Args, result: &DeviceArray<T>) -> Vec<T> {
    let size = sorter.scratch_size(&args).unwrap();
    let scratch = DeviceArray::new(&vec![0; size]);
    unsafe { sorter.dispatch(&args.scratch(scratch.pointer, size), null_mut()) }.unwrap();
    result.to_vec()
}

#[test]
fn threads_share_a_sorter_from_a_blob() {
    let description = Description::new::<u16>().values::<[u32; 3]>().offsets::<u64>();
    let built = thread::spawn(move || description.build().unwrap());
    let sorter = &unsafe { Sorter::deserialize(&built.join().unwrap().serialize().unwrap()) }.unwrap();
    thread::scope(|scope| {
        for length in [10, 500, 20_000] {
            scope.spawn(move || {
                let key_of = |value: &[u32; 3]| (value[0] * 7919 % 100) as u16;
                let mut expected: Vec<_> = (0..length as u32).map(|i| [i, 1, 2]).collect();
                let keys = DeviceArray::new(&expected.iter().map(key_of).collect::<Vec<_>>());
                let values = DeviceArray::new(&expected);
                let offsets = DeviceArray::new(&[0, 7, length as u64]);
                let args = Args::new(length, keys.pointer, keys.pointer).values(values.pointer, values.pointer);
                expected[..7].sort_by_key(key_of);
                expected[7..].sort_by_key(key_of);
                assert_eq!(run(sorter, args.offsets(2, offsets.pointer), &values), expected);
            });
        }
    });
}

#[test]
fn top_k_of_rows() {
    let description = Description::new::<i64>().top_k().descending().bit_range(1..64);
    let sorter = description.null_order(sys::SEGSORT_NULLS_LAST).build().unwrap();
    for words in [r#""algorithm": "top_k""#, r#""bit_range": [1, 64]"#, r#""null_order": "last""#] {
        assert!(sorter.describe().contains(words));
    }
    let (keys, top) = (DeviceArray::new(&[1i64, 5, 3, -4, -2, -9]), DeviceArray::new(&[0i64; 4]));
    assert_eq!(run(&sorter, Args::new(6, keys.pointer, top.pointer).rows(2, 3).k(2), &top), [5, 3, -2, -4]);
}

#[test]
fn top_k_of_padded_rows_in_input_order() {
    let sorter = Description::new::<i32>().top_k().descending().by_position().lengths::<u32>().build().unwrap();
    let (keys, lengths) = (DeviceArray::new(&[3, 1, 5, 99, 7, 8, 9, 99]), DeviceArray::new(&[3u32, 1]));
    let (top, fill) = (DeviceArray::new(&[0; 4]), -1);
    let args = Args::new(6, keys.pointer, top.pointer).rows(2, 3).k(2).lengths(lengths.pointer).fill(&fill);
    assert_eq!(run(&sorter, args.keys_stride(0), &top), [3, 5, 3, -1]);
    assert_eq!(run(&sorter, args.keys_stride(0).keys_stride(4).spend_scratch(), &top), [3, 5, 7, -1]);
}

#[test]
fn quantiles_ranks_and_unique_keys() {
    let keys = DeviceArray::new(&[5, 1, 5, 2]);
    let args = Args::new(4, keys.pointer, std::ptr::null_mut()).rows(1, 4);

    let sorter = Description::new::<i32>().select(sys::SEGSORT_SELECT_LINEAR).result::<f64>().build().unwrap();
    let found = DeviceArray::new(&[0f64; 2]);
    assert_eq!(run(&sorter, args.fractions(&[0.5, 0.0]).results(found.pointer), &found), [3.5, 1.0]);

    let sorter = Description::new::<i32>().rank::<u32>(sys::SEGSORT_RANK_MIN).build().unwrap();
    let numbers = DeviceArray::new(&[0u32; 4]);
    assert_eq!(run(&sorter, args.results(numbers.pointer), &numbers), [3, 1, 3, 2]);

    let sorter = Description::new::<i32>().unique::<u32>().build().unwrap();
    let (unique, offsets) = (DeviceArray::new(&[0; 4]), DeviceArray::new(&[9u32; 2]));
    let args = Args::new(4, keys.pointer, unique.pointer).rows(1, 4).offsets_out(offsets.pointer);
    assert_eq!(run(&sorter, args, &unique), [1, 2, 5, 0]);
    assert_eq!(run(&sorter, args, &offsets), [0, 3]);
}

#[test]
fn positions_by_two_columns() {
    let description = Description::of_columns(&[Column::new::<u8>(), Column::new::<f32>().descending()]);
    let sorter = description.positions::<i32>().flags(sys::SEGSORT_BUILD_NO_KEYS_OUT).build().unwrap();
    let (groups, scores) = (DeviceArray::new(&[1u8, 0, 1]), DeviceArray::new(&[2f32, 0.0, 3.0]));
    let columns = [ColumnArgs::new(groups.pointer, null_mut()), ColumnArgs::new(scores.pointer, null_mut())];
    let order = DeviceArray::new(&[0; 3]);
    let args = Args::of_columns(3, &columns).rows(1, 3).values(std::ptr::null(), order.pointer);
    assert_eq!(run(&sorter, args, &order), [1, 2, 0]);
}

#[test]
fn times_with_masks_of_bits_and_of_bytes() {
    let sorter = Description::new::<Time>().null_order(sys::SEGSORT_NULLS_FIRST).build().unwrap();
    let keys = DeviceArray::new(&[i64::MIN, 7, 5, 9].map(Time));
    let (bits, bytes) = (DeviceArray::new(&[0b01110u8]), DeviceArray::new(&[1u8, 0, 1, 1]));
    let (sorted, valid) = (DeviceArray::new(&[Time(0); 4]), DeviceArray::new(&[0u32]));
    let masks = [Mask::new(bits.pointer, 1), Mask::new(bytes.pointer, 0)];
    let args = Args::new(4, keys.pointer, sorted.pointer).rows(1, 4).masks(&masks).mask_has_bytes(1);
    assert_eq!(run(&sorter, args.mask_out(valid.pointer), &sorted), [7, 9, 5, i64::MIN].map(Time));
    assert_eq!(valid.to_vec(), [0b1100]);
}

#[test]
fn a_copy_transposes() {
    let (from, to) = (DeviceArray::new(&[1, 2, 3, 4, 5, 6]), DeviceArray::new(&[0; 6]));
    let axis =
        |extent, from_stride, to_stride| sys::segsort_axis { extent, from_stride, to_stride, positions_stride: 0 };
    let axes = [axis(2, 3, 1), axis(3, 1, 2)];
    let (from_pointer, to_pointer) = (from.pointer.cast_const().cast(), to.pointer.cast());
    let copy = sys::segsort_copy_args {
        from: from_pointer,
        to: to_pointer,
        axes: axes.as_ptr(),
        num_axes: 2,
        element_size: 4,
        ..Default::default()
    };
    unsafe { Description::new::<i32>().build().unwrap().copy(&[copy], null_mut()) }.unwrap();
    assert_eq!(to.to_vec(), [1, 4, 2, 5, 3, 6]);
}

#[test]
fn sizes_ids_and_their_faults() {
    let sorter = Description::new::<i32>().offsets::<i32>().build().unwrap();
    let (keys, sorted) = (DeviceArray::new(&[4, 3, 2, 1]), DeviceArray::new(&[0; 4]));
    let args = Args::new(4, keys.pointer, sorted.pointer).checked();
    let (sizes, ids) = (DeviceArray::new(&[1, 3]), DeviceArray::new(&[0i64, 0, 1, 1]));
    assert_eq!(run(&sorter, args.sizes(2, sizes.pointer), &sorted), [4, 1, 2, 3]);
    assert_eq!(run(&sorter, args.segment_ids(2, ids.pointer), &sorted), [3, 4, 1, 2]);

    let offsets = DeviceArray::new(&[0, 3, 2]);
    let size = sorter.scratch_size(&args.offsets(2, offsets.pointer)).unwrap();
    let scratch = DeviceArray::new(&vec![0; size]);
    let args = args.offsets(2, offsets.pointer).scratch(scratch.pointer, size);
    assert_eq!(unsafe { sorter.dispatch(&args, null_mut()) }.unwrap_err().status, sys::SEGSORT_ERROR_BAD_SEGMENTS);
    let fault = unsafe { sorter.find_fault(&args, null_mut()) }.unwrap().unwrap();
    assert_eq!((fault.segment, fault.faults), (1, sys::SEGSORT_FAULT_DECREASING));
    assert!(unsafe { sorter.find_fault(&args.offsets(1, offsets.pointer), null_mut()) }.unwrap().is_none());
    let as_pair = args.pairs(1, offsets.pointer, offsets.pointer.wrapping_add(1));
    assert!(unsafe { sorter.find_fault(&as_pair, null_mut()) }.unwrap().is_none());
    assert!(unsafe { sorter.find_fault(&as_pair.max_segment_length(1), null_mut()) }.unwrap().is_some());
}

#[test]
fn top_p_keeps_and_draws() {
    let sorter = Description::new::<f32>().top_p(sys::SEGSORT_TOP_P_LOGITS).positions::<i32>().for_host().build();
    let (logits, ks) = ([0.0f32, 3.0, 1.0, 2.0, 1.0, 1.0], [0, 1]);
    let (mut kept, mut tokens, mut counts) = ([0.0f32; 6], [0; 2], [0; 2]);
    let sampling = Sampling::default().p(&0.9).k(ks.as_ptr()).uniform(&0.95).counts(counts.as_mut_ptr());
    let args = Args::new(6, logits.as_ptr(), kept.as_mut_ptr()).values(null(), tokens.as_mut_ptr()).rows(2, 3);
    unsafe { sorter.unwrap().dispatch(&args.sampling(&sampling), null_mut()) }.unwrap();
    assert_eq!((tokens, counts), ([2, 0], [2, 1]));
    assert_eq!(kept.map(f32::is_finite), [false, true, true, true, false, false]);
}

#[test]
fn medians_by_group() {
    let (ids, keys) = ([1u8, 0, 1, 0, 1], [1.0f32, 10.0, 3.0, 20.0, 5.0]);
    let (mut order, mut offsets, mut medians) = ([0; 5], [0; 3], [0.0f32; 2]);
    let grouper = Description::new::<u8>().group::<i32>().for_host().build().unwrap();
    let args = Args::new(5, ids.as_ptr(), null_mut()).rows(1, 5).k(2).values(null(), order.as_mut_ptr());
    unsafe { grouper.dispatch(&args.offsets_out(offsets.as_mut_ptr()), null_mut()) }.unwrap();

    let description = Description::new::<f32>().offsets::<i32>().select(sys::SEGSORT_SELECT_LINEAR).result::<f32>();
    let sorter = description.for_host().build().unwrap();
    let args = Args::new(5, keys.as_ptr(), null_mut()).offsets(2, offsets.as_ptr()).in_order(order.as_ptr());
    let args = args.fractions(&[0.5]).results(medians.as_mut_ptr());
    let mut scratch = vec![0; sorter.scratch_size(&args).unwrap()];
    unsafe { sorter.dispatch(&args.scratch(scratch.as_mut_ptr(), scratch.len()), null_mut()) }.unwrap();
    assert_eq!(medians, [15.0, 3.0]);
}

#[test]
fn errors_have_the_status_and_the_cause() {
    let error = Description::new::<u8>().archs(&[12]).build().unwrap_err();
    assert_eq!(error.status, sys::SEGSORT_ERROR_UNSUPPORTED);
    assert!(error.to_string().starts_with("SEGSORT_ERROR_UNSUPPORTED: archs"), "{error}");
    assert!(Description::new::<f32>().nan_order(9).archs(&[90]).build().unwrap_err().message.contains("nan_order"));
    assert_eq!(unsafe { Sorter::deserialize(b"no blob") }.unwrap_err().status, sys::SEGSORT_ERROR_BAD_BLOB);
    assert_eq!(Sorter::validate(b"no blob").unwrap_err().status, sys::SEGSORT_ERROR_BAD_BLOB);
}

#[test]
fn a_sorter_for_the_host_takes_its_memory() {
    let sorter = Description::new::<f32>().offsets::<i32>().for_host().build().unwrap();
    let (mut keys, offsets) = ([3.0f32, 1.0, 2.0, 0.0], [0, 3, 4]);
    let pointer = keys.as_mut_ptr();
    unsafe { sorter.dispatch(&Args::new(4, pointer, pointer).offsets(2, offsets.as_ptr()), null_mut()) }.unwrap();
    assert_eq!(keys, [1.0, 2.0, 3.0, 0.0]);
}
