//! The built-in benchmarks' peers, over the files in $CPERF_FIXTURES.
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use decoders::{decode_remote_write, decode_varints};
use std::hint::black_box;

fn fixture(name: &str) -> Vec<u8> {
    let directory = std::env::var("CPERF_FIXTURES").expect("CPERF_FIXTURES names no directory");
    let path = format!("{directory}/{name}");
    std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

fn varints(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("DecodeVarints");
    for samples in [2000, 200_000] {
        let input = fixture(&format!("varints_{samples}.bin"));
        let mut out = vec![0; samples];
        assert_eq!(decode_varints(&input, &mut out).unwrap(), samples);
        group.throughput(Throughput::Bytes(input.len() as u64));
        group.bench_function(format!("samples={samples}/lang=rust/impl=loop"), |b| {
            b.iter(|| decode_varints(black_box(&input), black_box(&mut out)))
        });
    }
    group.finish();
}

fn remote_write(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("DecodeRemoteWrite2");
    for samples in [200, 2000] {
        let body = fixture(&format!("rw2_{samples}.snappy"));
        let series = decode_remote_write(&body).unwrap().timeseries.len();
        assert_eq!(series, samples);
        group.throughput(Throughput::Bytes(body.len() as u64));
        group.bench_function(format!("samples={samples}/lang=rust/impl=prost"), |b| {
            b.iter(|| decode_remote_write(black_box(&body)))
        });
    }
    group.finish();
}

criterion_group!(benches, varints, remote_write);
criterion_main!(benches);
