# The model behind `--model fast`. It needs spaCy's en_core_web_sm and en_core_web_lg, and the teacher's labels.
# `make fast-model` also makes those, calibrates the model and bundles it.
output_dir: runs/fast
labels: runs/teacher.jsonl
word_vectors: [hub:FacebookAI/roberta-base, spacy:en_core_web_lg]

# Passes over each source in one epoch.
documents: 4
implicit_pairs: 3
explicit_pairs: 3
posts: 3
post_pairs: 0.3
prose_pairs: 1
ecare: 0.5
because: 4
prose_wording: 0

num_train_epochs: 5
per_device_train_batch_size: 1  # of batch_tokens words
batch_tokens: 5000
learning_rate: 0.004
warmup_steps: 200
weight_decay: 0.15
dropout: 0.2
word_dropout: 0.1
adam_beta2: 0.98

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
dataloader_pin_memory: false
