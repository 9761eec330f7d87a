# The small fine-tuned baseline. A narrow encoder wants a higher rate than bert-base. The dev split picks the epoch.
output_dir: runs/minilm_gdtb
model: sentence-transformers/all-MiniLM-L6-v2
data: gdtb
level: 2 # a class is scored by the sum of its types, so one run gives both levels
max_length: 256

num_train_epochs: 3
per_device_train_batch_size: 16
learning_rate: 1.0e-4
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
