# The default: the paper's objective, with its weights and rates chosen on GDTB's dev split.
output_dir: runs/satoke_gdtb
corpus: gdtb
word_vectors: spacy:en_core_web_lg
encoder: sentence-transformers/all-MiniLM-L6-v2

# Small enough for a laptop. The paper has 300 dimensions, and 600 filters of each of the widths 3, 4 and 5.
dimension: 100
min_label_count: 200 # the paper's 1,000, scaled to this corpus
transductive: false

# The ranking loss has about ten terms for each token, and the pull has one.
alpha: 0.005
word_vector_norm: 1.0 # with longer vectors the sigmoid saturates, and stops pulling
random_start_std: 0.01
token_learning_rate: 0.05
fit_epochs: 10 # where the loss of held-out edges was least
held_out_edges: 0.0
fit_check_epochs: 2

classifier: cnn
filters: {lstm: 50, cnn: 50, cgnn: 32} # the LSTM doesn't use them
filter_widths: [1, 2, 3]
lstm_size: 64
dropout: {lstm: 0.5, cnn: 0.5, cgnn: 0.3}
learning_rate: {lstm: 0.006, cnn: 0.003, cgnn: 0.005}
schedule: linear
epochs: 6
patience: 0
