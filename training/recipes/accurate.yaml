# The model behind `--model accurate`. `make accurate-model` also fetches its start, calibrates it and bundles it.
output_dir: runs/accurate
encoder: FacebookAI/roberta-base
init_from: runs/start/accurate  # without it, give each source four times the passes
cut_layers: 1
cut_threshold: 0.15  # one layer then misses as few of the dev sets' cuts as four do at 0.2

# Passes over each source in the whole run.
cut_documents: 4
cut_passages: 1.5
passages: 0.36
passage_pairs: 0.015
written: 0.45
reworded: 0.15
strangers: 0.1
documents: 0.8
implicit_pairs: 0.3
explicit_pairs: 0.25
posts: 0.1
post_pairs: 0.005
prose_pairs: 0.2
ecare: 0.02
copa: 0.3
because: 1.5

# The data is drawn for the whole run and cut into batches of batch_tokens, so a run is one epoch, of one batch a step.
num_train_epochs: 1
per_device_train_batch_size: 1
batch_tokens: 1000
learning_rate: 0.00022
head_learning_rate: 0.0004
warmup_steps: 40
weight_decay: 0.01
seed: 43  # not that of the start, so that other passages are drawn
use_cpu: true

eval_strategy: "no"
save_strategy: steps
save_steps: 0.1
logging_steps: 50
save_total_limit: 1
dataloader_pin_memory: false
