# The last round of fast.yaml's convolutions: the texts written around a parser's errors, among a little of everything else.
output_dir: runs/student
init_from: runs/first_student
labels: runs/teacher.jsonl

# Passes over each source.
hard: 3
taught: 0.1
passages: 0.4
passage_pairs: 0.05
written: 0.3
reworded: 0.5
strangers: 0.04
documents: 0.9
implicit_pairs: 0.3
explicit_pairs: 0.3
posts: 0.25
post_pairs: 0.02
prose_pairs: 0.1
ecare: 0.02
copa: 0.1
because: 1

draws: 1
num_train_epochs: 1
per_device_train_batch_size: 1  # of batch_tokens words
batch_tokens: 4000
learning_rate: 0.0004
warmup_steps: 30
weight_decay: 0.15
word_dropout: 0.08
adam_beta2: 0.98
pair_signal_bias: 0.5  # the round undoes most of the first one's

eval_strategy: "no"
save_strategy: "no"
logging_strategy: epoch
dataloader_pin_memory: false
