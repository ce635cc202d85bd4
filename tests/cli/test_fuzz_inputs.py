"""Each fuzz target, on its seeds and on every input that once broke it."""

import fuzz_seeds
from support import BUILD, ROOT, Case, run


class Replay(Case):
    def test_every_target_holds_on_its_inputs(self):
        for source in sorted(ROOT.glob("tests/fuzz/*_fuzz.c")):
            name = source.stem.removesuffix("_fuzz")
            with self.subTest(name):
                run(
                    BUILD / "tests" / "fuzz" / source.stem, *fuzz_seeds.write(name, self.dir / name)
                )
