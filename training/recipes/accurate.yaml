# The model behind `--model accurate`. It needs spaCy's en_core_web_sm. `make accurate-model` also calibrates and bundles it.
output_dir: runs/accurate
encoder: FacebookAI/roberta-base

# The data is drawn for the whole run and cut into batches of batch_tokens, so a run is one epoch, of one batch a step.
num_train_epochs: 1
per_device_train_batch_size: 1
batch_tokens: 1200
learning_rate: 0.0004
warmup_steps: 80
weight_decay: 0.01
bf16: true  # five times as fast on a processor that has it; on any other, set it to false
use_cpu: true

eval_strategy: steps
eval_steps: 0.2
save_strategy: steps
save_steps: 0.1
logging_steps: 50
save_total_limit: 2
dataloader_pin_memory: false
