# The last round of `--model accurate`: the texts written around a parser's errors, among a little of everything else.
output_dir: runs/accurate
encoder: FacebookAI/roberta-base
init_from: runs/second_round
start_share: 0.5  # more of this round loosens the spans in real text
cut_layers: 1
cut_threshold: 0.15

# Passes over each source in the whole run.
hard: 1
cut_documents: 0.8
cut_passages: 0.12
passages: 0.07
passage_pairs: 0.003
written: 0.02
reworded: 0.02
strangers: 0.02
documents: 0.25
implicit_pairs: 0.1
explicit_pairs: 0.1
posts: 0.03
post_pairs: 0
prose_pairs: 0
ecare: 0
copa: 0.05
because: 0.7

num_train_epochs: 1
per_device_train_batch_size: 1
batch_tokens: 800
learning_rate: 0.00018
head_learning_rate: 0.0003
cutter_learning_rate: 0.0005
pair_signal_bias: 0  # both kinds of pair come in the corpus's own shares
warmup_steps: 30
weight_decay: 0.01
seed: 45
use_cpu: true

eval_strategy: "no"
save_strategy: steps
save_steps: 0.2
logging_steps: 50
save_total_limit: 1
dataloader_pin_memory: false
