# The fine-tuned baseline, with settings from the range that RoBERTa's authors advise. The dev split picks the epoch.
# On a GPU, or a CPU with bfloat16 instructions, add --bf16 (and --use_cpu): it is several times faster.
output_dir: runs/roberta_gdtb
model: FacebookAI/roberta-base
data: gdtb
level: 2 # a class is scored by the sum of its types, so one run gives both levels
max_length: 256
also_score: [discogem]

num_train_epochs: 2
per_device_train_batch_size: 16
learning_rate: 3.0e-5
warmup_steps: 0.1 # a tenth of the steps
weight_decay: 0.01

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
load_best_model_at_end: true
metric_for_best_model: score
per_device_eval_batch_size: 32
dataloader_pin_memory: false
