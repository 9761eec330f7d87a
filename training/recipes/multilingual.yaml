# The model behind `--model multilingual`: the recipe of accurate.yaml over another encoder, with German added.
output_dir: runs/multilingual
encoder: FacebookAI/xlm-roberta-base
init_from: runs/start/multilingual
kept_strength: 0.75  # on the dev sets, this carries over to other languages better than 1 or 0.55

german_documents: 1
german_pairs: 0.4
cut_documents: 0.05
cut_passages: 0.03
passages: 0.13
passage_pairs: 0
written: 0.2
reworded: 0.05
strangers: 0.04
documents: 0.25
implicit_pairs: 0.2
explicit_pairs: 0.25
posts: 0.02
post_pairs: 0
prose_pairs: 0.05
ecare: 0
copa: 0.1
because: 0

num_train_epochs: 1
per_device_train_batch_size: 1
batch_tokens: 1000
learning_rate: 0.0002
head_learning_rate: 0.0004
cutter_learning_rate: 0.0005
warmup_steps: 30
weight_decay: 0.01
seed: 43
use_cpu: true

eval_strategy: "no"
save_strategy: steps
save_steps: 0.34
logging_steps: 50
save_total_limit: 1
dataloader_pin_memory: false
