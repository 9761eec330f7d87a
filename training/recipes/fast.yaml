# The convolutions of `--model fast`. It needs spaCy's en_core_web_lg.
# `make fast-model` also runs the teacher and fast_hard.yaml, trains the judge (fast_judge.yaml), calibrates the model and bundles it.
output_dir: runs/first_student
labels: runs/teacher.jsonl  # from training.student.teacher
word_vectors: [hub:FacebookAI/roberta-base, spacy:en_core_web_lg]

# Passes over each source in one epoch.
taught: 0.7
passages: 1.8
passage_pairs: 0.25
written: 1.6
reworded: 2
strangers: 0.2
documents: 2.6
implicit_pairs: 1.2
explicit_pairs: 1.7
posts: 1.2
post_pairs: 0.1
prose_pairs: 0.5
ecare: 0.1
copa: 0.5
because: 3

draws: 4
num_train_epochs: 7
per_device_train_batch_size: 1  # of batch_tokens words
batch_tokens: 4000
learning_rate: 0.003
warmup_steps: 100
weight_decay: 0.15
dropout: 0.15
word_dropout: 0.08
adam_beta2: 0.98

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
dataloader_pin_memory: false
