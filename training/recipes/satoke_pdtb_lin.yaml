# The paper's settings for level 2 on PDTB-Lin. Give --corpus YOUR_PDTB and --word_vectors YOUR_GLOVE.
# Fields that aren't here have the paper's values by default: see training/satoke/recipe.py.
output_dir: runs/satoke_pdtb_lin
corpus: pdtb_v2/data
sections: lin
level: 2
word_vectors: glove.840B.300d.txt

classifier: cgnn
learning_rate: {lstm: 1.0e-4, cnn: 1.0e-5, cgnn: 1.0e-4}
dropout: {lstm: 0.7, cnn: 0.8, cgnn: 0.7}
filters: {lstm: 600, cnn: 600, cgnn: 128} # the LSTM doesn't use them
