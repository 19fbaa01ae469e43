"""The package with numpy and pandas. Where Gymnasium is installed, its checker runs too."""

import importlib.util
import io
import os
import subprocess
import unittest

import inlinesim
import numpy
import pandas

ROOT = os.environ["ROOT"]
FACTS = f"{ROOT}/datasets/cmark/O3-facts.json.gz"
STUDY = inlinesim.open("datasets/cmark", program=FACTS)


def rule(calls):
    """It depends on what has been inlined so far."""
    return (calls.call_count > 0) & (calls.caller_size < 400) & (calls.is_recursive == 0)


class Features(unittest.TestCase):
    def test_the_arrays_are_the_rows_of_the_command(self):
        text = subprocess.check_output(["inlinesim", "features", STUDY.path, "--program", FACTS])
        rows, examples = pandas.read_csv(io.BytesIO(text)), STUDY.features().frame()
        numpy.testing.assert_allclose(examples[list(inlinesim.FEATURES)],
                                      rows[list(inlinesim.FEATURES)].fillna(-1), rtol=1e-8)
        self.assertEqual(list(examples.callee), list(rows.callee))
        self.assertEqual(list(examples.inlined), list(rows.inlined == 1))
        self.assertEqual(set(rows[rows.inlined == 1].outcome_step), {"compile", "link"})

    def test_a_model_meets_the_rows_that_it_was_trained_on(self):
        for batched in False, True:
            met = []

            def model(calls):
                met.append(numpy.atleast_2d(calls.features))
                return rule(calls)

            result = STUDY.run(inlinesim.Policy(model, batched=batched))
            examples = STUDY.features(result, batched=batched)
            numpy.testing.assert_array_equal(examples.features, numpy.concatenate(met))
            self.assertEqual(examples.inlined.sum(), result.summary["inlined"])
            self.assertFalse((examples.inlined & ~rule(examples)).any())
            self.assertGreater(len(examples), 2000)

    def test_a_batch_needs_an_answer_for_each_call(self):
        self.assertRaisesRegex(ValueError, "one for each call", STUDY.run, inlinesim.batched(lambda calls: 1))

    def test_tables_become_frames(self):
        result = STUDY.run()
        self.assertAlmostEqual(result.functions.frame().text_bytes.sum() / result.summary["text_bytes"], 1, 2)

    @unittest.skipUnless(importlib.util.find_spec("gymnasium"), "Debian does not have Gymnasium")
    def test_the_checker_of_gymnasium_passes(self):
        from gymnasium.utils.env_checker import check_env
        check_env(inlinesim.Env([STUDY, "datasets/tiny"], vetoes=True), skip_render_check=True)


unittest.main()
