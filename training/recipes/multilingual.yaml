# The model behind `--model multilingual`: the recipe of accurate.yaml over another encoder, with German added.
output_dir: runs/multilingual
encoder: FacebookAI/xlm-roberta-base
kept_strength: 0.75  # on the dev sets, this carries over to other languages better than 1 or 0.55

german_documents: 6
german_pairs: 2
# Less of what teaches English wording, which doesn't carry over to other languages.
cut_documents: 2
cut_posts: 0.4
documents: 4
implicit_pairs: 1.5
posts: 0.4
post_pairs: 0.05
prose_pairs: 1
ecare: 0.1
because: 1
prose_wording: 0.5

num_train_epochs: 1
per_device_train_batch_size: 1
batch_tokens: 1200
learning_rate: 0.0004
warmup_steps: 80
weight_decay: 0.01
bf16: true  # five times as fast on a processor that has it; on any other, set it to false
use_cpu: true

eval_strategy: steps
eval_steps: 0.34
save_strategy: steps
save_steps: 0.1
logging_steps: 50
save_total_limit: 2
dataloader_pin_memory: false
