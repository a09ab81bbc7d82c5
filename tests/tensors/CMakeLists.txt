driftscope_tests(core driftscope_pipeline hwy::hwy)
